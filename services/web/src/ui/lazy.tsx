import { signal } from "@preact/signals";
import type { ComponentChild, ComponentType, FunctionComponent } from "preact";
import { lazyImport } from "../lazy-import";
import { LoadingScreen } from "./layout";

/** A screen whose code is fetched when it is first shown. */
export function lazyScreen<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  meanwhile: ComponentChild = <LoadingScreen />,
): FunctionComponent<Props> {
  const loaded = signal<ComponentType<Props> | undefined>(undefined);
  let isAsked = false;
  return (props) => {
    if (!isAsked) {
      isAsked = true;
      void lazyImport(load()).then((screen) => {
        loaded.value = screen;
      });
    }
    const Screen = loaded.value;
    return Screen ? <Screen {...props} /> : meanwhile;
  };
}
