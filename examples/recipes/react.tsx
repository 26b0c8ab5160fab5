import { type ReactNode, useEffect } from "react";
import { type CaptureOptions, startCapture } from "workings/sdk";

export function useCapture({ url, attempt, token }: CaptureOptions): void {
  useEffect(() => {
    const capture = startCapture({ url, attempt, token });
    return () => void capture.stop();
  }, [url, attempt, token]);
}

export const Item = (props: { id: string; children: ReactNode }): ReactNode => (
  <div data-workings-item={props.id}>{props.children}</div>
);
