# Threads, so that a slow upload or download holds up nobody else.
worker_class = "gthread"
threads = 8
keepalive = 30
graceful_timeout = 3
loglevel = "warning"
control_socket_disable = True
