# Two replicas that read one S3 store, behind nginx:
#   FIRTH_STORE=s3://bucket/prefix docker compose -f deploy/compose.yml up
# The trainer runs any command on that store:
#   docker compose -f deploy/compose.yml run --rm trainer index s3://bucket/documents --model main --name documents
x-replica: &replica
  build:
    context: ..
    args: { EXTRAS: "[s3]" }
  environment: &environment
    FIRTH_STORE: ${FIRTH_STORE:?Name the store, such as s3://bucket/prefix}
    # A name with no value is passed on if it is set, and otherwise stays unset.
    FIRTH_API_KEY:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_SESSION_TOKEN:
    AWS_REGION:
    AWS_DEFAULT_REGION:
    AWS_ENDPOINT_URL:
    AWS_ENDPOINT_URL_S3:
    AWS_CONTAINER_CREDENTIALS_RELATIVE_URI:
    AWS_CONTAINER_CREDENTIALS_FULL_URI:
    AWS_CONTAINER_AUTHORIZATION_TOKEN:
    AWS_EC2_METADATA_DISABLED:
    AWS_REQUEST_CHECKSUM_CALCULATION:
    AWS_RESPONSE_CHECKSUM_VALIDATION:
  volumes: ["downloads:/data/cache"]
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  stop_grace_period: 30s
  restart: unless-stopped

services:
  api-1: *replica
  api-2: *replica
  trainer:
    build:
      context: ..
      args: { EXTRAS: "[s3,cluster,parquet,excel,teacher,plot]" }
    profiles: [train]
    environment:
      <<: *environment
      HF_TOKEN:
      HF_ENDPOINT:
    volumes: ["training:/data/cache"]
    cap_drop: [ALL]
    healthcheck: { disable: true }
  proxy:
    image: nginx:stable-alpine
    ports: ["127.0.0.1:${PORT:-8000}:8080"]
    volumes: ["./nginx.conf:/etc/nginx/firth.conf:ro"]
    # A replaced container may have a new address, so nginx keeps asking Docker's resolver for the replicas' names.
    # That is added here because nginx before 1.27.3 refuses `resolve`, and nginx.conf serves those versions too.
    command:
      - sh
      - -ec
      - |
        cd /etc/nginx
        echo 'resolver 127.0.0.11 valid=1s; resolver_timeout 2s;' > conf.d/resolver.conf
        sed '/^ *server api-/ s/;/ resolve;/' firth.conf > conf.d/default.conf
        exec nginx -g 'daemon off;'
    depends_on: [api-1, api-2]
    restart: unless-stopped

volumes:
  downloads:
  training:
