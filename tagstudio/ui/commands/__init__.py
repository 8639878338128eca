"""Every command, declared once: its title, menu, keys, icon, effect and when it is enabled."""
