//! Waveforms and spectra, as SVG.

use crate::{Cause, Error, Finished, atomic::Draft};
use kikori_kernel::Slice;
use std::{f32::consts::PI, fmt::Write as _, io::Write as _, path::Path};

/// The samples in each window of a spectrum.
const WINDOW: usize = 2048;

/// A waveform keeps between half this many columns and this many.
const MOST_COLUMNS: usize = 2048;

/// The spectrum's range, below its peak.
const DECIBELS: f64 = 120.0;

const PANEL: (f64, f64) = (520.0, 130.0);
const MARGIN: (f64, f64) = (64.0, 50.0);

/// What is drawn of one channel. It takes the same memory however long the channel is.
pub struct Trace {
    title: String,
    output: bool,
    rate: Option<u32>,
    /// The least and greatest of each run of `run` samples.
    columns: Vec<(f32, f32)>,
    run: usize,
    samples: usize,
    window: Vec<f32>,
    /// Summed over `windows` windows.
    power: Vec<f64>,
    windows: usize,
}

impl Trace {
    /// An empty trace of an input or an output, at so many samples a second if it is a sound.
    pub fn new(title: String, output: bool, rate: Option<u32>) -> Self {
        let (columns, window) = Default::default();
        Self {
            title,
            output,
            rate,
            columns,
            run: 1,
            samples: 0,
            window,
            power: vec![0.0; WINDOW / 2],
            windows: 0,
        }
    }

    /// Adds to its end.
    pub fn extend(&mut self, samples: Slice) {
        for sample in samples
            .iter()
            .map(|it| it.to_f64() as f32)
            .map(|it| if it.is_finite() { it } else { 0.0 })
        {
            if self.samples == self.run * MOST_COLUMNS {
                self.columns = self
                    .columns
                    .chunks(2)
                    .map(|it| (it[0].0.min(it[1].0), it[0].1.max(it[1].1)))
                    .collect();
                self.run *= 2;
            }
            match self.columns.get_mut(self.samples / self.run) {
                Some((least, greatest)) => {
                    (*least, *greatest) = (least.min(sample), greatest.max(sample))
                }
                None => self.columns.push((sample, sample)),
            }
            self.samples += 1;
            self.window.push(sample);
            if self.window.len() == WINDOW {
                self.transform();
            }
        }
    }

    /// Adds the spectrum of the waiting samples, under a Hann window, with a full-scale sine at 1.
    fn transform(&mut self) {
        let (mut padded, length) = ([0.0; WINDOW], self.window.len() as f32);
        for (n, sample) in self.window.drain(..).enumerate() {
            padded[n] = sample * (PI * (n as f32 + 0.5) / length).sin().powi(2) * 4.0 / length;
        }
        let bins = microfft::real::rfft_2048(&mut padded);
        self.power
            .iter_mut()
            .zip(bins.iter())
            .for_each(|(power, bin)| *power += f64::from(bin.norm_sqr()));
        self.windows += 1;
    }

    fn extent(&self) -> f64 {
        self.columns
            .iter()
            .fold(0.0, |most, &(least, greatest)| greatest.max(-least).max(most))
            .into()
    }

    fn waveform(&self, svg: &mut String, origin: (f64, f64), extent: f64) {
        let (seconds, unit) = self.rate.map_or((1.0, ""), |rate| (f64::from(rate), " s"));
        let time =
            |part: f64| (part, format!("{}{unit}", rounded(part * self.samples as f64 / seconds)));
        let level = |part: f64| (part, rounded((2.0 * part - 1.0) * extent));
        let ticks = [0.0, 0.25, 0.5, 0.75, 1.0];
        let point = |n: usize, y: f32| {
            ((n as f64 + 0.5) / self.columns.len() as f64, 0.5 + f64::from(y) / extent / 2.0)
        };
        let tops = self.columns.iter().enumerate().map(|(n, column)| point(n, column.1));
        let bottoms = self.columns.iter().enumerate().rev().map(|(n, column)| point(n, column.0));
        frame(svg, origin, &self.title, &ticks.map(time), &[0.0, 0.5, 1.0].map(level));
        self.line(svg, origin, "polygon", tops.chain(bottoms));
    }

    fn spectrum(&self, svg: &mut String, origin: (f64, f64), top: f64) {
        let (rate, unit) = self.rate.map_or((1.0, ""), |rate| (f64::from(rate), " Hz"));
        let across = |bin: f64| bin.ln() / (WINDOW as f64 / 2.0).ln();
        let decades = (-3..7).map(|power| 10_f64.powi(power));
        let decades =
            decades.map(|it| (across(it * WINDOW as f64 / rate), format!("{}{unit}", rounded(it))));
        let level = |part: f64| (part, format!("{} dB", top - (1.0 - part) * DECIBELS));
        let decades: Vec<_> = decades.filter(|(part, _)| (0.0..=1.0).contains(part)).collect();
        frame(svg, origin, "spectrum", &decades, &[0.0, 0.5, 1.0].map(level));
        let point = |(bin, power): (usize, &f64)| {
            let decibels = 10.0 * (power / self.windows.max(1) as f64).log10();
            (across(bin as f64), (1.0 + (decibels - top) / DECIBELS).clamp(0.0, 1.0))
        };
        self.line(svg, origin, "polyline", self.power.iter().enumerate().skip(1).map(point));
    }

    fn line(
        &self,
        svg: &mut String,
        (left, top): (f64, f64),
        shape: &str,
        points: impl Iterator<Item = (f64, f64)>,
    ) {
        let colour = if self.output { "#c2410c" } else { "#1d4ed8" };
        let points: String = points
            .map(|(x, y)| format!("{:.1},{:.1} ", left + x * PANEL.0, top + (1.0 - y) * PANEL.1))
            .collect();
        let fill = if shape == "polygon" { colour } else { "none" };
        let _ = writeln!(
            svg,
            r#"<{shape} stroke="{colour}" stroke-width="0.8" stroke-linejoin="round" fill="{fill}" points="{points}"/>"#
        );
    }
}

/// To three significant digits.
fn rounded(number: f64) -> String {
    format!("{number:.2e}").parse::<f64>().unwrap_or(number).to_string()
}

/// A panel's title and grid. A tick is a part of the way along its axis, and a label.
fn frame(
    svg: &mut String,
    (left, top): (f64, f64),
    title: &str,
    across: &[(f64, String)],
    up: &[(f64, String)],
) {
    let escape =
        |it: char| if "<>&".contains(it) { format!("&#{};", it as u32) } else { it.to_string() };
    let title: String = title.chars().filter(|it| !it.is_control()).map(escape).collect();
    let _ =
        writeln!(svg, r#"<text x="{left}" y="{}" font-weight="bold">{title}</text>"#, top - 8.0);
    for (part, label) in across {
        let (x, below) = (left + part * PANEL.0, top + PANEL.1 + 14.0);
        let _ = writeln!(
            svg,
            r##"<path d="M{x:.1} {top}v{}" stroke="#ddd"/><text x="{x:.1}" y="{below}" text-anchor="middle">{label}</text>"##,
            PANEL.1
        );
    }
    for (part, label) in up {
        let (y, beside) = (top + (1.0 - part) * PANEL.1, left - 6.0);
        let _ = writeln!(
            svg,
            r##"<path d="M{left} {y}h{}" stroke="#ddd"/><text x="{beside}" y="{}" text-anchor="end">{label}</text>"##,
            PANEL.0,
            y + 4.0
        );
    }
}

/// Draws a row for each trace, all to one scale: its waveform, and its spectrum.
pub fn plot(path: &Path, traces: &mut [Trace]) -> Result<Finished, Error> {
    traces.iter_mut().filter(|it| it.windows == 0 && it.samples > 0).for_each(Trace::transform);
    let extent = traces.iter().map(Trace::extent).fold(1.0, f64::max);
    let (width, row) = (2.0 * (PANEL.0 + MARGIN.0) + 30.0, PANEL.1 + MARGIN.1);
    let height = row * traces.len() as f64 + 10.0;
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="11"><rect width="100%" height="100%" fill="white"/>"#
    );
    for (n, trace) in traces.iter().enumerate() {
        let top = 30.0 + row * n as f64;
        trace.waveform(&mut svg, (MARGIN.0, top), extent);
        trace.spectrum(&mut svg, (2.0 * MARGIN.0 + PANEL.0, top), 20.0 * extent.log10().ceil());
    }
    let write = || {
        let mut draft = Draft::new(path)?;
        writeln!(draft.file, "{svg}</svg>")?;
        Ok(Finished { draft, warnings: Vec::new() })
    };
    write().map_err(|cause: Cause| cause.of(path))
}
