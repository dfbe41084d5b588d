/**
 * A part of the page that is fetched when it is needed. A browser does not ask twice for a module,
 * so if it fails to come this never settles, and the script in index.html loads the page again.
 */
export function part<T>(imported: Promise<T>): Promise<T> {
  return imported.catch((error) => {
    console.error(error);
    dispatchEvent(new Event("missing-part"));
    return new Promise<never>(() => {});
  });
}
