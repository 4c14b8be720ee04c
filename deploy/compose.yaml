# docker compose -f deploy/compose.yaml up. Neither server asks who calls, so both ports stay on loopback.
name: fillplan
services:
  fillplan:
    build: ..
    image: fillplan:0.1.0
    ports: ["127.0.0.1:7411:7411"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 15s
    restart: unless-stopped
    deploy:
      resources:
        reservations: { memory: 512M }
        limits: { cpus: "2", memory: 768M }
  vllm:
    image: vllm/vllm-openai:v0.36.0
    entrypoint: [vllm, serve, Qwen/Qwen2.5-1.5B-Instruct]
    ports: ["127.0.0.1:8000:8000"]
    shm_size: 2g
    environment: { HF_HOME: /models }
    volumes: ["models:/models"]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }
volumes:
  models:
