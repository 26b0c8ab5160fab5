/** The words of the page that holds the elements. */
import type { WordingTable } from "./base/wording.ts";

export const PAGE_WORDING = {
  "page.title": "Teacher dashboard",
  "page.views": "Views",
  "page.noAccess": "Open this dashboard from your course, which gives it access to your class.",
  "page.class": "Live class",
  "page.exam": "Mock exams",
  "page.batch": "Batch scoring",
} satisfies WordingTable;
