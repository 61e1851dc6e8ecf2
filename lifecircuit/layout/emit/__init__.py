"""From a finished layout to cells, a port map and a blueprint."""
