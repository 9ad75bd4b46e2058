"""The pages, in headless Chromium. As a package, these tests share one browser and one server."""
