import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";

/**
 * A hook for a module of art, which is fetched once a screen that wants it has been painted.
 * It gives undefined until then. If the fetch fails, the game goes on without that art.
 */
export function lazyArt<T>(load: () => Promise<T>): () => T | undefined {
  const module = signal<T>();
  return function useArt() {
    useEffect(() => {
      load().then((loaded) => {
        module.value = loaded;
      }, console.error);
    }, []);
    return module.value;
  };
}
