// A page in a real browser, and a clerk's hands on it. CHROMIUM and FIREFOX name the browsers, if they are not on the path.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

const BINARY = resolve(process.env.FILLPLAN_BINARY ?? "target/debug/fillplan");
const onPath = (names) =>
  execFileSync("sh", ["-c", names.map((name) => `command -v ${name}`).join(" || ")], { encoding: "utf8" }).trim();
const LAUNCH = {
  Chromium: () => ({ executablePath: process.env.CHROMIUM ?? onPath(["chromium"]), args: ["--no-sandbox"] }),
  Firefox: () => ({ browser: "firefox", executablePath: process.env.FIREFOX ?? onPath(["firefox-esr", "firefox"]) }),
};

export const BROWSERS = Object.keys(LAUNCH);
export const launch = (name) => puppeteer.launch(LAUNCH[name]());
export const jsonLines = (values) => values.map((value) => JSON.stringify(value)).join("\n");

/** A folder with the files of one test. */
export class Desk {
  folder = mkdtempSync(join(tmpdir(), "fillplan-"));
  trouble = [];
  #tabs = [];

  constructor(browser) {
    this.browser = browser;
  }

  run(files, words) {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(this.folder, name), text);
    return spawnSync(BINARY, words.split(" "), {
      cwd: this.folder,
      encoding: "utf8",
      maxBuffer: Number.POSITIVE_INFINITY,
    }).stdout;
  }

  write(html) {
    writeFileSync(join(this.folder, "page.html"), html);
  }

  async open(viewport = { width: 1280, height: 720 }) {
    const page = await this.browser.newPage();
    this.#tabs.push(page);
    page.on("pageerror", (error) => this.trouble.push(error));
    page.on("console", (message) => this.trouble.push(message.text()));
    page.on(
      "request",
      (request) => /^(data:|blob:)|page\.html$/.test(request.url()) || this.trouble.push(request.url()),
    );
    page.on("dialog", (dialog) => dialog.accept());
    await page.setViewport(viewport);
    await page.goto(pathToFileURL(join(this.folder, "page.html")).href);
    // Chromium has one store for all local files.
    if (this.#tabs.length === 1) await page.evaluate(() => localStorage.clear());
    if (this.#tabs.length === 1) await page.reload();
    return new Clerk(page);
  }

  async close() {
    for (const page of this.#tabs) await page.close();
    rmSync(this.folder, { recursive: true });
  }
}

export const example = (path) => readFileSync(join("examples", path));

class Clerk {
  constructor(page) {
    this.page = page;
  }

  /** The first visible control with this name, or with a name that starts so. */
  async control(name, within = "body") {
    const find = (name, within) => {
      const controls = Array.from(document.querySelectorAll(`${within} :is(button, textarea, select, input)`));
      return controls.find(
        (control) => control.offsetParent && (control.ariaLabel ?? control.textContent).startsWith(name),
      );
    };
    const handle = (await this.page.evaluateHandle(find, name, within)).asElement();
    if (!handle) throw new Error(`There is no control "${name}".`);
    return handle;
  }

  async click(name, within) {
    await (await this.control(name, within)).click();
  }

  async type(name, text) {
    await (await this.control(name)).evaluate((control) => {
      control.focus();
      control.select();
    });
    await this.press("Backspace");
    await this.page.keyboard.type(text);
  }

  async press(...chords) {
    for (const chord of chords) {
      const keys = chord.split("+");
      for (const key of keys) await this.page.keyboard.down(key);
      for (const key of keys.reverse()) await this.page.keyboard.up(key);
    }
  }

  /** A second finish within a moment does not count. */
  pause = () => setTimeout(650);
  text = (selector) =>
    this.page.$$eval(selector, (all) =>
      all
        .filter((one) => one.offsetParent)
        .map((one) => one.textContent)
        .join(""),
    );
  value = async (name) => (await this.control(name)).evaluate((control) => control.value);
  focused = () => this.page.evaluate(() => document.activeElement.value || document.activeElement.textContent);

  /** The text of the file that Save labels gives. */
  async saved() {
    await this.page.evaluate(() => {
      URL.createObjectURL = (blob) => {
        window.saved = blob;
        return "#";
      };
      HTMLAnchorElement.prototype.click = () => {};
    });
    await this.click("Save labels");
    return await this.page.evaluate(() => window.saved.text());
  }

  labels = async () =>
    (await this.saved())
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
}
