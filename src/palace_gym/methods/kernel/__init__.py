"""Methods from parts: an allocator, a scheduler and a router."""
