// What the page and its worker say to each other.

/** A flag of the command line, as the library describes it. */
interface FlagInfo {
  name: string;
  takes: string;
  help: string;
  repeats: boolean;
  family: string | null;
}

/** A file's path starts with the folder that was chosen, if one was. */
interface ChosenFile {
  path: string;
  file: Blob;
}

/** A file without a flag is one to verify. */
type Given = (ChosenFile & { flag?: string }) | { flag: string; text: string };

/** Each question that the worker takes, and its answer. */
interface Questions {
  start(library: WebAssembly.Module): FlagInfo[];
  verify(given: Given[]): { outcome: string; headline: string[] };
  report(name: string): Blob;
}

type Reply =
  | { stage: string; fraction: number }
  | { id: number; answer: unknown }
  | { id: number; problem: string };
