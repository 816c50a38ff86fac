# The function serves metrics on port 8080 of every interface. No flag changes that.
s|function.Listen(c.Network, c.Address),|& function.WithMetricsServer(""),|
