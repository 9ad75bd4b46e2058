# docker compose up
# docker compose run --rm trainer train word2vec /corpus --name mine
services:
  api:
    build: .
    image: firth
    environment:
      FIRTH_STARTER: "true"
      FIRTH_API_KEY:
    ports: ["127.0.0.1:${PORT:-8000}:8000"]
    volumes: ["data:/data:ro"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    stop_grace_period: 30s
    restart: unless-stopped

  trainer:
    build: .
    image: firth
    profiles: [train]
    volumes: ["data:/data", "${CORPUS:-./corpus}:/corpus:ro"]
    healthcheck: { disable: true }

volumes:
  data:
