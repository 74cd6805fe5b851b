/** @param {string} id */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * Makes an element. Strings become text nodes: nothing here parses HTML, and the page's policy forbids it.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string | undefined)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.filter((child) => child !== undefined));
  return made;
}

/** @param {string} label @param {() => void} act */
function button(label, act) {
  const made = element("button", "", label);
  made.addEventListener("click", act);
  return made;
}

/** @param {string} id @param {string} label @param {string} address */
function link(id, label, address) {
  const made = element("a", "", label);
  made.id = id;
  made.href = address;
  return made;
}

/** @param {...(string | undefined)} facts */
function dotted(...facts) {
  return facts.filter(Boolean).join(" · ");
}

/** A list in which one option is selected, by a click or by the usual keys. */
class Listbox {
  selected = -1;

  /** @param {HTMLElement} box @param {(index: number, event: MouseEvent | KeyboardEvent) => void} choose */
  constructor(box, choose) {
    this.box = box;
    box.addEventListener("click", (event) => {
      const option = event.target instanceof Element && event.target.closest('[role="option"]');
      if (option) choose([...box.children].indexOf(option), event);
    });
    box.addEventListener("keydown", (event) => {
      const last = box.children.length - 1;
      const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20, End: Infinity, Home: -Infinity }[event.key];
      if (step === undefined || last < 0 || event.altKey || event.metaKey) return;
      event.preventDefault();
      choose(Math.max(0, Math.min(last, this.selected + step)), event);
    });
  }

  /** @param {HTMLElement[]} options */
  fill(options) {
    options.forEach((option, index) => {
      option.id = `${this.box.id}-${index + 1}`;
      option.setAttribute("role", "option");
    });
    this.box.replaceChildren(...options);
    this.box.removeAttribute("aria-activedescendant");
    this.box.scrollTo(0, 0);
    this.selected = -1;
  }

  /** Marks an option, or for -1 none, and scrolls the box to it. The page stays where it is. @param {number} index */
  select(index) {
    const { box } = this;
    const option = box.children[index];
    box.children[this.selected]?.removeAttribute("aria-selected");
    box.removeAttribute("aria-activedescendant");
    this.selected = index;
    if (!(option instanceof HTMLElement)) return;
    option.setAttribute("aria-selected", "true");
    box.setAttribute("aria-activedescendant", option.id);
    const above = option.offsetTop - box.scrollTop;
    if (above < 0 || above + option.offsetHeight > box.clientHeight) box.scrollTop = option.offsetTop - box.clientHeight / 3;
  }
}
