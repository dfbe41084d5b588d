/**
 * Wraps a dynamic import. A browser does not retry a failed module, so on failure this never
 * settles, and the script in index.html reloads the page.
 */
export function lazyImport<T>(imported: Promise<T>): Promise<T> {
  return imported.catch((error) => {
    console.error(error);
    dispatchEvent(new Event("missing-chunk"));
    return new Promise<never>(() => {});
  });
}
