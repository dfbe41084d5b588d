// A list's filters. Each field is a parameter of the URL.
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { addressOf, navigate, parameter, url } from "../router";
import { text } from "../text";
import { Field, valuesOf } from "./form";

const MAX_LENGTH = 200;

export function Filters({ action, children }: { action?: string; children: ComponentChildren }) {
  const { pathname, searchParams } = url.value;
  const isFiltered = [...searchParams.keys()].some((name) => name !== "after");
  return (
    <form
      class="filters"
      onSubmit={(event) => {
        event.preventDefault();
        navigate(addressOf(pathname, valuesOf(event.currentTarget)));
      }}
    >
      {children}
      <button type="submit" class="button primary">
        {action ?? text("filters.find")}
      </button>
      {isFiltered && (
        <a class="button quiet" href={pathname}>
          {text("filters.clear")}
        </a>
      )}
    </form>
  );
}

interface Props {
  name: string;
  label: string;
}

export function TextFilter({ name, label, hint }: Props & { hint?: string }) {
  const input = useParameter<HTMLInputElement>(name);
  return (
    <Field label={label}>
      <input ref={input} name={name} type="search" placeholder={hint} maxLength={MAX_LENGTH} />
    </Field>
  );
}

export function DayFilter({ name, label, fallback }: Props & { fallback?: string }) {
  const input = useParameter<HTMLInputElement>(name, fallback);
  return (
    <Field label={label}>
      <input ref={input} name={name} type="date" />
    </Field>
  );
}

/** `options` are values with their names. */
export function ChoiceFilter({ name, label, options }: Props & { options: [string, string][] }) {
  const select = useParameter<HTMLSelectElement>(name);
  return (
    <Field label={label}>
      <select ref={select} name={name}>
        <option value="">{text("filters.any")}</option>
        {options.map(([value, title]) => (
          <option key={value} value={value}>
            {title}
          </option>
        ))}
      </select>
    </Field>
  );
}

/** Sets the field when the URL changes, and leaves it to the typist in between. */
function useParameter<E extends { value: string }>(name: string, fallback = "") {
  const field = useRef<E>(null);
  useEffect(() => {
    if (field.current) field.current.value = parameter(name) || fallback;
  }, [url.value, fallback]);
  return field;
}
