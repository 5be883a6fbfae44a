"""Running a site: health, metrics, workers, single sign-on and backups."""
