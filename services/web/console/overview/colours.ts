// They differ in lightness too, for those who cannot tell the hues apart.
export const BLUE = "#2b6cb0";
export const YELLOW = "#f2b322";
export const GREEN = "#2f9461";
export const PURPLE = "#5b3a99";
export const RED = "#c22d23";
export const GREY = "#b4bfca";
