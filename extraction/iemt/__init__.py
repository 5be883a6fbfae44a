"""IEMT: finds the cell that holds a key's value."""

import os

# Read when torch loads. By default its threads spin while they wait, which makes training
# twenty times slower as soon as another process (the web server, say) wants a core.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
