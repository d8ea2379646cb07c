services:
  am4lab:
    build: .
    env_file: .env
    environment:
      AM4LAB_DATA_DIR: /data
    volumes:
      - data:/data
    # Docker backs off between restarts, to once a minute.
    restart: unless-stopped
    stop_grace_period: 20s

volumes:
  data:
