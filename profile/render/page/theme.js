// Light or dark: as the user chose last, or else as the system is.

const THEME_KEY = "ccprof theme";

/**
 * A browser may refuse a page its storage, or one in a frame its history. It then only forgets.
 * @template Result
 * @param {() => Result} use
 * @returns {Result | undefined}
 */
function ifAllowed(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.classList.toggle("dark", isDark);
  dispatchEvent(new Event("resize"));
}

function followTheme() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => {
    const chosen = ifAllowed(() => localStorage.getItem(THEME_KEY));
    setTheme(chosen ? chosen === "dark" : prefersDark.matches);
  };
  prefersDark.onchange = follow;
  follow();
  find("#theme", HTMLElement).onclick = () => {
    const isDark = !document.documentElement.classList.contains("dark");
    // To choose the system's theme is to follow the system again.
    ifAllowed(() => (isDark === prefersDark.matches ? localStorage.removeItem(THEME_KEY) : localStorage.setItem(THEME_KEY, isDark ? "dark" : "light")));
    setTheme(isDark);
  };
}

followTheme();
