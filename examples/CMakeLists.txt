# Examples use only the public headers.
