# Two replicas that read one S3 store, behind nginx:
#   FIRTH_STORE=s3://bucket/prefix docker compose -f deploy/compose.yml up
x-replica: &replica
  build:
    context: ..
    args: { EXTRAS: "[s3]" }
  environment:
    FIRTH_STORE: ${FIRTH_STORE:?Name the store, such as s3://bucket/prefix}
    FIRTH_API_KEY:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_DEFAULT_REGION:
    AWS_ENDPOINT_URL:
  volumes: ["downloads:/data/cache"]
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  stop_grace_period: 30s
  restart: unless-stopped

services:
  api-1: *replica
  api-2: *replica
  proxy:
    image: nginx:stable-alpine
    ports: ["127.0.0.1:${PORT:-8000}:8080"]
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    depends_on: [api-1, api-2]
    restart: unless-stopped

volumes:
  downloads:
