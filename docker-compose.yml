# docker compose up
# docker compose run --rm trainer train word2vec /corpus --name mine --teacher Xenova/all-MiniLM-L6-v2
# docker compose run --rm trainer index /corpus --model mine --name documents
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
    build:
      context: .
      args: { EXTRAS: "[parquet,excel,teacher,plot]" }
    image: firth-trainer
    profiles: [train]
    environment:
      HF_TOKEN:
      HF_ENDPOINT:
    volumes:
      - data:/data # the store, and the cache of teachers and compiled kernels
      - type: bind # in the short form, CORPUS=mydata would name a volume
        source: ${CORPUS:-./corpus}
        target: /corpus
        read_only: true
        bind: { create_host_path: true }
    healthcheck: { disable: true }

volumes:
  data:
  tmp:
