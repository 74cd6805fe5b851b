function startTheme() {
  const settings = document.documentElement.dataset;
  byId("theme").hidden = false;
  byId("theme").addEventListener("click", () => {
    const dark = settings.theme ? settings.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    settings.theme = dark ? "light" : "dark";
  });
}

startTheme();
const explorer = new Explorer();
startSessions();
startNavigation();
