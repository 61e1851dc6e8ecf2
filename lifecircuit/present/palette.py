"""The colours of pictures and of the page."""

BACKGROUND = "#0a0f1c"
CELL = "#eef3ff"
LANE_OFF = "#303c5e"
LANE_ON = "#2fc8f5"
OUTLINE = "#6475a6"
INPUT = "#4be39b"
OUTPUT = "#ffb938"
FAINT = "#8997bd"
TEXT = "#dbe3f7"
WARNING = "#ff6b7a"
CLOCK = "#f2f2f2"
TINTS = ("#ff7a90", "#6f9bff", "#7ddf64", "#ffa14f", "#c58aff", "#f5e663", "#3fe0c5", "#ff8fe0")
