// The examples that a new user can try.

/** Three of these links are internal, and two are external. */
export const FIVE_LINKS = `https://example.com
/about
https://example.com/pricing
#details
https://docs.example.net/guide
https://blog.example.com/`;

const SAMPLE_NAME = "sample-crawl.csv";
const SITE = "https://www.example.com";
const MENU = ["/", "/pricing", "/blog/", "/about"];
const POSTS = ["launch", "roadmap", "speed", "hiring", "security", "year-in-review"].map((name) => `/blog/${name}`);
/** Each link in a page's content has its source, its destination, its anchor and its status. */
const IN_CONTENT = [
  ["/", "/plans", "See the plans", 301],
  ["/blog/launch", "/plans", "Read more", 301],
  ["/blog/launch", "/features/reports", "Reports", 404],
  ["/blog/roadmap", "/features/reports", "the new reports", 404],
  ["/blog/speed", "https://docs.example.net/guide", "The guide", 200],
  ["/blog/hiring", "/about?utm_source=blog", "Our team", 200],
  ["/pricing", "https://staging.example.com/checkout", "Buy now", 200],
];

/** Returns the crawl of a small site, as Screaming Frog exports it. */
export function sampleCrawl() {
  const url = (/** @type {unknown} */ path) => new URL(String(path), SITE).href;
  const row = (/** @type {unknown[]} */ [from, to, anchor, status], position = "Content", type = "Hyperlink") =>
    `${type},${url(from)},${url(to)},${anchor},${status},${position}\n`;
  const name = (/** @type {string} */ path) => path.split("/").filter(Boolean).pop() ?? "home";
  const menus = [...MENU, ...POSTS].flatMap((page) => [
    ...MENU.map((to) => row([page, to, name(to), 200], "Navigation")),
    row([page, "https://status.example.org/", "Status", 404], "Footer"),
  ]);
  const rows = [
    ...menus,
    ...POSTS.map((post) => row(["/blog/", post, name(post), 200])),
    ...IN_CONTENT.map((link) => row(link)),
    row(["/plans", "/pricing", "", 200], "", "HTTP Redirect"),
  ];
  const headings = "Type,Source,Destination,Anchor,Status Code,Link Position\n";
  return new File([headings, ...rows], SAMPLE_NAME, { lastModified: 0 });
}

/**
 * A reload makes a copy of the file, so the sample is known by its name and date.
 * @param {File} file
 */
export const isSample = (file) => file.name === SAMPLE_NAME && file.lastModified === 0;
