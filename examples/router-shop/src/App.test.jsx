import { MemoryRouter } from "react-router-dom";
import { act, create } from "react-test-renderer";
import { expect, test } from "vitest";
import { App } from "./App";

globalThis.IS_REACT_ACT_ENVIRONMENT = true;

/** @param {...string} urls The history, of which the last is shown. */
function visit(...urls) {
  let view;
  act(() => {
    view = create(
      <MemoryRouter initialEntries={urls} initialIndex={urls.length - 1}>
        <App />
      </MemoryRouter>,
    );
  });
  return {
    text: (tag) => view.root.findAllByType(tag).flatMap((node) => node.children).join(),
    links: (prop) => view.root.findAllByType("a").map((link) => link.props[prop]),
    click: () => act(() => view.root.findByType("button").props.onClick({})),
  };
}

test.each([
  ["/", "Welcome"],
  ["/teas", "Teas"],
  ["/teas/assam", "Assam"],
  ["/teas/oolong", "Sold out"],
  ["/t/sencha", "Sencha"],
  ["/teapots", "Not found"],
])("%s shows %s", (url, heading) => {
  expect(visit(url).text("h1")).toBe(heading);
});

test("the catalog links to each tea", () => {
  expect(visit("/teas").links("href")).toEqual(["/", "/teas", "/teas/sencha", "/teas/assam"]);
});

test("the menu marks the current section", () => {
  expect(visit("/teas/assam").links("className")).toEqual([undefined, "wide here"]);
});

test("brewing advice has its own address", () => {
  expect(visit("/teas/assam").text("p")).toBe("");
  expect(visit("/teas/assam/brewing").text("p")).toBe("Four minutes at the boil.");
});

test("a tea's page leads back", () => {
  const page = visit("/teas", "/teas/assam");
  page.click();
  expect(page.text("h1")).toBe("Teas");
});

test("signing in returns to the page that asked for it", () => {
  const page = visit("/account/orders");
  expect(page.text("h1")).toBe("Sign in");
  page.click();
  expect(page.text("h1")).toBe("Your orders");
  page.click();
  expect(page.text("h1")).toBe("Teas");
});
