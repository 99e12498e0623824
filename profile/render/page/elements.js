// The making of elements. Text from the recording reaches the page only as text nodes.

const COPIED_MILLISECONDS = 1500;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * @template {Element} Kind
 * @param {string} selector
 * @param {new () => Kind} kind
 * @returns {Kind}
 */
function find(selector, kind) {
  const element = document.querySelector(selector);
  if (!(element instanceof kind)) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * @param {Node | string} title
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
function makeSection(title, ...children) {
  const heading = make("h2", "", title);
  heading.tabIndex = -1;
  return make("section", "", heading, ...children);
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
function makeHint(text) {
  return make("p", "hint", ...withCode(text));
}

/**
 * @param {string} kind A colour of the style's.
 * @param {string} label
 * @returns {HTMLElement}
 */
function makeKey(kind, label) {
  const swatch = make("span", "swatch");
  swatch.style.background = `var(--${kind})`;
  return make("span", "", swatch, label);
}

/**
 * @param {string} className
 * @param {[name: string, value: Node | string][]} figures
 * @returns {HTMLElement}
 */
function makeFigures(className, figures) {
  return make("dl", `figures ${className}`, ...figures.map(([name, value]) => make("div", "", make("dt", "", name), make("dd", "", value))));
}

/**
 * @param {string} label
 * @param {() => void} act
 * @returns {HTMLButtonElement}
 */
function makeButton(label, act) {
  const button = make("button", "", label);
  button.type = "button";
  button.onclick = act;
  return button;
}

/**
 * A page that is served without TLS, or in a frame, is refused the clipboard's own interface.
 * @param {string} text
 * @returns {Promise<boolean>}
 */
async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const fill = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return isCopied;
  }
}

/**
 * @param {string} text
 * @param {string} what For those who cannot see what it stands beside.
 * @returns {HTMLButtonElement}
 */
function makeCopyButton(text, what) {
  const button = makeButton("Copy", async () => {
    button.textContent = (await copyText(text)) ? "Copied" : "Refused";
    find("#status", HTMLElement).textContent = button.textContent;
    setTimeout(() => (button.textContent = "Copy"), COPIED_MILLISECONDS);
  });
  button.className = "copy";
  button.setAttribute("aria-label", `Copy ${what}`);
  return button;
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
function makeCommand(text) {
  return make("div", "copyable", make("pre", "command", text), makeCopyButton(text, "the command"));
}

/**
 * @param {unknown} sentence Its names and commands stand between backquotes.
 * @param {(text: string, code: HTMLElement) => Node} [link]
 * @returns {(Node | string)[]}
 */
function withCode(sentence, link = (_, code) => code) {
  return String(sentence).split("`").flatMap(/** @returns {(Node | string)[]} */ (part, index) => {
    if (index % 2 === 0) return [part];
    const isWholeCommand = /^ccprof \S+ \S|^ccprof tune$/.test(part);
    return isWholeCommand ? [make("code", "", part), makeCopyButton(part, "the command")] : [link(part, make("code", "", part))];
  });
}
