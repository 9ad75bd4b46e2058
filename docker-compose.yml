# docker compose up
# docker compose run --rm trainer train word2vec /corpus --name mine
services:
  api:
    build: .
    image: firth
    environment:
      FIRTH_STARTER: "true"
      FIRTH_API_KEY: # passed on if it is set, and otherwise left unset
    ports: ["127.0.0.1:${PORT:-8000}:8000"]
    volumes:
      - data:/data:ro
      - tmp:/tmp # holds a copy of each version being served, so it is on disk rather than in memory
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 30s
    restart: unless-stopped

  trainer:
    build: .
    image: firth
    profiles: [train]
    volumes:
      - data:/data
      - type: bind # in the short form, CORPUS=mydata would name a volume
        source: ${CORPUS:-./corpus}
        target: /corpus
        read_only: true
        bind: { create_host_path: true }
    healthcheck: { disable: true }

volumes:
  data:
  tmp:
