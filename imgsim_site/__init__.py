"""The site around the search app: settings, commands, the server and the plugin SDK."""
