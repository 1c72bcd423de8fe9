# The aggregator behind Caddy, which obtains and renews the certificate. See docs/aggregator.md.
name: fedkey

services:
  aggregator:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    environment:
      FEDKEY_URL: https://${DOMAIN:?write DOMAIN=keys.example.org into deploy/.env}
      # Together, these two mean plain HTTP, which only the proxy may connect to.
      FEDKEY_PROXIES: &proxy 172.29.84.2
      FEDKEY_TLS: "false"
    volumes:
      - data:/data
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # The aggregator needs a socket for each connection, and a file for each upload.
    ulimits:
      nofile: 16384
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 30s

  proxy:
    image: caddy:2
    restart: unless-stopped
    depends_on: [aggregator]
    environment:
      DOMAIN: ${DOMAIN}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks:
      default:
        ipv4_address: *proxy

networks:
  default:
    ipam:
      config:
        # Other containers get addresses from the range, so none can take the proxy's.
        - subnet: 172.29.84.0/24
          ip_range: 172.29.84.128/25

volumes:
  data:
  certificates:
