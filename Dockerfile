FROM python:3.14-slim
RUN pip install --no-cache-dir uv && useradd --create-home cairn && install -d -o cairn /data
WORKDIR /src
COPY . .
ENV UV_PROJECT_ENVIRONMENT=/opt/cairn PATH=/opt/cairn/bin:$PATH CAIRN_DATA_DIR=/data
RUN uv sync --frozen --no-cache --no-dev --no-editable --compile-bytecode --extra postgres
USER cairn
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["cairn", "serve", "--host", "0.0.0.0"]
