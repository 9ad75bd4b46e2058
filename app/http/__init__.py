"""From a connection to a reply: limits, routes and errors."""
