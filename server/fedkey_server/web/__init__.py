"""The HTTP interface: routes, middleware, TLS and the dashboard."""
