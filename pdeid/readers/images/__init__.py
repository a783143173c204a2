"""Pictures and video, with what their tags say of brightness, orientation and scale."""
