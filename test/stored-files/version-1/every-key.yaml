# Every key of version 1, none at its default.
protocol: [ucx, tcp]
backends: { ucx: ucx-legacy }
interface: [lo, 127.0.0.0/8]
port-range: 9000-9100
contact-address: tcp://127.0.0.1:9000
scheduler-address: tcp://127.0.0.1:8786
scheduler-file: run/scheduler.json
require: [no-staging]
compression: lz4
shard: 32MiB
socket-backlog: 512
timeouts: { connect: 10s, handshake: 1.5m, close: 500ms, tcp: 1h }
heartbeat: { interval: 5s, timeout: 1m }
limits:
  message-size: 1GB
  frames: 4096
  depth: 64
  receive-queue: 4MiB
  handshakes: 100
  buffer-pool: 0
ws:
  shard: 1MiB
  max-payload: 2MiB
  allowed-origins: [http://localhost:3000]
require-encryption: true
tls:
  ca-file: tls/ca.pem
  cert: tls/own.pem
  key: tls/own.key
  role: worker
  client: { cert: tls/client.pem, key: tls/client.key }
  worker: { cert: tls/worker.pem, key: tls/worker.key }
  scheduler: { cert: tls/scheduler.pem, key: tls/scheduler.key }
  min-version: 1.3
  max-version: TLSv1.3
  ciphers: ECDHE+AESGCM
  verify-hostname: yes
ucx:
  tcp: true
  nvlink: true
  infiniband: false
  rdmacm: false
  cuda-copy: true
  multi-buffer: true
  environment: { memtype-cache: n }
  library: /opt/ucx
  spin: 50us
  fast-wire: false
  shared-memory: off
  max-private-workers: 8
cuda: { create-context: false, pool-size: 50%, maximum-pool-size: 0.75 }
