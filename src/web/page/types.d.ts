// The types that the page's scripts exchange with `counter.js`.

export interface Entry {
  id: number;
  observed_at: string;
  total_links: number;
  internal_links: number;
  external_links: number;
  stored_at: number;
  open_problems: number;
  /** The crawl seems to have stopped early. */
  partial: boolean;
  /** The entry's files are kept, so its report can be made again. */
  kept: boolean;
  report?: string;
}

export interface SiteRow {
  site: string;
  name: string;
  standing: "has_alert" | "lacks_a_whole_crawl" | "has_got_worse" | "fine";
  words: string;
  is_first: boolean;
}

export interface Overview {
  headline: string;
  sites: SiteRow[];
}

/** `added` and `removed` list rules. Any other key names a remembered list, with the values to remove from it. */
export type SettingChanges = Record<string, string[]>;

export interface Issue {
  url: string;
  references: number;
  pages: number;
  cause?: number;
  suggested?: string | null;
  accepted_by?: string[];
}

export interface Cause {
  severity: string;
  title: string;
  detail: string;
  issues: number;
  rules: string[];
}

export interface Series {
  name: string;
  holds: string;
  origin: string;
  entries: Entry[];
  alerts: string[];
  causes: Cause[];
  issues: Issue[];
  accepted: Issue[];
  issues_left_out: number;
}

export interface Site {
  name: string;
  series: Series[];
  rules: string[];
  /** Each remembered list, such as `old`, stands under its option's key. */
  [key: string]: unknown;
}

export interface Session {
  mayCount: boolean;
  hasKeys: boolean;
  name: string | null;
  remembers: "never" | "always" | "if asked";
  /** A sentence that tells the user what becomes of their files. */
  keeping: string;
  overview: Overview;
}

export interface Order {
  /** The fields are `domain`, `text` and the options. */
  fields: FormData;
  /** A folder is one file, whose name ends in a slash. */
  files: File[];
  onProgress: (stage: string, fraction?: number) => void;
  signal: AbortSignal;
}

export interface Outcome {
  error?: string;
  /** The question that asks for the site, if naming it would get more counted. */
  question?: string | null;
  showReport?: () => void;
}
