"""The colours of a floor and of what moves on it."""

COLOURS = {
    "night": "#0b101c",
    "ground": "#18213a",
    "wall": "#3a4769",
    "corridor": "#222d4a",
    "tunnel": "#2b2b52",
    "room": "#1d2743",
    "text": "#e8edf9",
    "faint": "#8794b6",
    "door": "#ffc857",
    "device": "#b79bff",
    "lift": "#ff7ad9",
    "charger": "#6fe36f",
    "station": "#ff9448",
    "parking": "#56b4ff",
    "block": "#c9564f",
    "lane": "#2fd9b5",
    "frozen": "#8fd8ff",
    "trouble": "#ff4d6a",
    "waiting": "#ffa14d",
    "idle": "#8794b6",
    "fetching": "#e8edf9",
    "ROUTINE": "#56b4ff",
    "URGENT": "#ffc857",
    "STAT": "#ff7ad9",
}
WINGS = ("#5b8cff", "#35c9a5", "#f2a24e", "#c07cf0", "#4fc3e8", "#ef7fa4", "#a6cf5a")
TAGS = {"S": "#1c3050", "E": "#1f5a50"}  # of a grid's cells
