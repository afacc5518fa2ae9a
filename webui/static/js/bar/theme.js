// Light or dark: as the system has it, until the user chooses.

const KEY = "trackgrep-theme";
const { dataset } = document.documentElement;

dataset.theme = localStorage.getItem(KEY) ?? "";

export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme || system) === "dark" ? "light" : "dark";
  localStorage.setItem(KEY, dataset.theme);
}
