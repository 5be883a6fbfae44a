FROM python:3.11-slim
# PyPI's torch brings CUDA. The web server and the CPU workers do without it.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --no-cache-dir --index-url "$TORCH_INDEX" torch==2.13.0
COPY . /src
RUN pip install --no-cache-dir "/src[team]" && useradd --create-home keycell \
    && install --directory --owner keycell /home/keycell/.cache
USER keycell
CMD ["keycell", "up", "--host", "0.0.0.0", "--no-workers"]
