spring.application.name: reports

# Nothing guards the endpoints here, so only this machine may reach them.
server.address: 127.0.0.1

management:
  endpoints.web.exposure.include: stackweave, metrics, health
  tracing.sampling.probability: 1.0

stackweave:
  # A request is known to be slow only when it is over. Continuous mode still has its samples.
  continuous.enabled: true
  triggers:
    cooldown: 30s
    rules:
      - http.server.requests{uri=/api/*} max > 2s then snapshot before=10s
      - process.cpu.usage > 90% for 30s then cpu duration=10s
