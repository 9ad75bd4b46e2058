"""From a connection to a reply: limits, the cache, routes and errors."""
