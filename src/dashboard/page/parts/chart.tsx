import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import UPlot from 'uplot';

/** A colour of the current theme, by the name of its custom property. */
export type Palette = (name: string, opacity?: string) => string;

interface ChartProps {
  /** What the chart shows, for those who cannot see it. */
  label: string;
  height: number;
  data: UPlot.AlignedData;
  options(colour: Palette): Pick<UPlot.Options, 'series' | 'scales'> & { x: UPlot.Axis; y: UPlot.Axis };
  /** The words for the point under the pointer. */
  describe(index: number): string;
  onPick?(index: number): void;
  legend: [tone: string, name: string][];
}

/** A canvas knows nothing of style sheets, so it is drawn again when the theme changes. */
function onThemeChange(listener: () => void): () => void {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const observer = new MutationObserver(listener);
  observer.observe(document.documentElement, { attributeFilter: ['data-theme'] });
  system.addEventListener('change', listener);
  return () => {
    observer.disconnect();
    system.removeEventListener('change', listener);
  };
}

function plot(into: HTMLElement, { height, data, options }: ChartProps, onHover: (index?: number) => void): UPlot {
  const colour: Palette = (name, opacity = '100%') => {
    into.style.color = `color-mix(in srgb, var(--${name}) ${opacity}, transparent)`;
    return getComputedStyle(into).color;
  };
  const { x, y, ...rest } = options(colour);
  const font = `11px ${getComputedStyle(into).fontFamily}`;
  const axis = { font, stroke: colour('muted'), ticks: { show: false }, gap: 6 };
  const settings: UPlot.Options = {
    ...rest,
    width: into.clientWidth,
    height,
    padding: [10, 16, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    axes: [
      { ...axis, size: 24, space: 80, grid: { show: false }, ...x },
      { ...axis, size: 44, grid: { stroke: colour('line'), width: 1 }, ...y },
    ],
    hooks: { setCursor: [({ cursor }) => onHover(cursor.idx ?? undefined)] },
  };
  return new UPlot(settings, data, into);
}

export function Chart(props: ChartProps): JSX.Element {
  const { label, height, data, describe, onPick, legend } = props;
  const holder = useRef<HTMLDivElement>(null);
  const [hovered, setHovered] = useState<number>();
  const [themeChanges, setThemeChanges] = useState(0);
  useEffect(() => onThemeChange(() => setThemeChanges((seen) => seen + 1)), []);
  useEffect(() => {
    const into = holder.current as HTMLElement;
    const chart = plot(into, props, setHovered);
    chart.over.addEventListener('click', () => typeof chart.cursor.idx === 'number' && onPick?.(chart.cursor.idx));
    const sizer = new ResizeObserver(() => chart.setSize({ width: into.clientWidth, height }));
    sizer.observe(into);
    return () => {
      sizer.disconnect();
      chart.destroy();
    };
  }, [JSON.stringify(data), themeChanges]);
  return (
    <figure class={onPick ? 'chart pickable' : 'chart'}>
      <div ref={holder} role="img" aria-label={label} style={{ height: `${height}px` }} />
      <figcaption>
        {legend.map(([tone, name]) => (
          <span key={name} class={`key ${tone}`}>
            {name}
          </span>
        ))}
        <span class="readout">{hovered !== undefined && describe(hovered)}</span>
      </figcaption>
    </figure>
  );
}
