//! Activity over time: a lane of tool calls and one of work receipts, on one axis.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::report::Report;
use crate::verdict::Outcome;
use crate::verdict::wording::{counted, grouped};

const DAY: i64 = 86_400;
/// How many seconds a bar may stand for, and that in words.
const STEPS: [(i64, &str); 10] = [
    (1, "a second"),
    (60, "a minute"),
    (600, "ten minutes"),
    (3600, "an hour"),
    (6 * 3600, "six hours"),
    (DAY, "a day"),
    (7 * DAY, "a week"),
    (DAY << 5, "32 days"),
    (DAY << 9, "512 days"),
    LONGEST_STEP,
];
const LONGEST_STEP: (i64, &str) = (DAY << 13, "8,192 days");
const MOST_BARS: i64 = 130;
/// In per cent of a lane, so that one denial among thousands of calls is still seen.
const LEAST_HEIGHT: f64 = 6.0;

pub struct Timeline {
    pub from: String,
    pub to: String,
    pub step: &'static str,
    /// Of a bar, in per cent of the axis.
    pub width: f64,
    pub lanes: Vec<Lane>,
}

pub struct Lane {
    pub title: &'static str,
    /// What is marked within the bars, and its class.
    pub marked_as: &'static str,
    pub class: &'static str,
    pub total: Count,
    pub peak: u64,
    pub bars: Vec<Bar>,
}

#[derive(Clone, Copy, Default)]
pub struct Count {
    pub all: u64,
    pub marked: u64,
    pub gaps: u64,
}

/// Its measures are in per cent of the lane.
pub struct Bar {
    pub start: f64,
    pub height: f64,
    pub marked_height: f64,
    pub has_gap: bool,
    pub label: String,
}

type Point = (Timestamp, Count);

/// Bars are numbered from the start of 1970.
struct Axis {
    step: i64,
    first: i64,
    bars: i64,
}

impl Timeline {
    /// Nothing if no verified receipt has a time.
    pub fn of(report: &Report) -> Option<Self> {
        let (calls, work) = (calls(report), work(report));
        let seconds = || calls.iter().chain(&work).map(|(time, _)| time.as_second());
        let (from, to) = (seconds().min()?, seconds().max()?);
        let period = report.tool_calls.as_ref().map_or(1, |all| all.activity.period_seconds());
        // A period of calls must lie within one bar.
        let fits = |(step, _): &(i64, _)| step % period == 0 && (to - from) / step < MOST_BARS;
        let (step, in_words) = STEPS.into_iter().find(fits).unwrap_or(LONGEST_STEP);
        let first = from.div_euclid(step);
        let axis = Axis { step, first, bars: to.div_euclid(step) - first + 1 };
        let mut lanes = vec![
            axis.lane("verified tool calls", ("denied", "fail"), &calls),
            axis.lane("work receipts that passed", ("record failed work", "failed-work"), &work),
        ];
        lanes.retain(|lane| !lane.bars.is_empty());
        let (from, to) = (axis.time(first), axis.time(first + axis.bars));
        Some(Self { from, to, step: in_words, width: 90.0 / axis.bars as f64, lanes })
    }
}

fn calls(report: &Report) -> Vec<Point> {
    let Some(totals) = &report.tool_calls else { return Vec::new() };
    let periods = totals.activity.periods().map(|(start, period)| {
        (start, Count { all: period.calls, marked: period.denied, gaps: 0 })
    });
    let gaps =
        totals.activity.gaps.iter().map(|time| (*time, Count { all: 0, marked: 0, gaps: 1 }));
    periods.chain(gaps).collect()
}

fn work(report: &Report) -> Vec<Point> {
    let passing = report.items.iter().filter(|item| item.outcome() == Outcome::Pass);
    let points = passing.filter(|item| !item.is_copy).filter_map(|item| {
        let work = item.work_facts()?;
        let marked = u64::from(!work.records_passing_work());
        Some((work.signed_time()?, Count { all: 1, marked, gaps: 0 }))
    });
    points.collect()
}

impl Count {
    fn add(&mut self, more: Self) {
        self.all += more.all;
        self.marked += more.marked;
        self.gaps += more.gaps;
    }
}

impl Axis {
    fn time(&self, bar: i64) -> String {
        let second =
            (bar * self.step).clamp(Timestamp::MIN.as_second(), Timestamp::MAX.as_second());
        let form = match self.step {
            ..60 => "%F %T",
            60..DAY => "%F %R",
            DAY.. => "%F",
        };
        Timestamp::from_second(second).unwrap_or_default().strftime(form).to_string()
    }

    fn lane(
        &self,
        title: &'static str,
        (marked_as, class): (&'static str, &'static str),
        points: &[Point],
    ) -> Lane {
        let (mut counts, mut total) = (BTreeMap::<i64, Count>::new(), Count::default());
        for (time, count) in points {
            counts.entry(time.as_second().div_euclid(self.step)).or_default().add(*count);
            total.add(*count);
        }
        let peak = counts.values().map(|count| count.all).max().unwrap_or_default();
        let height = |count: u64| match count {
            0 => 0.0,
            _ => (100.0 * count as f64 / peak as f64).max(LEAST_HEIGHT),
        };
        let bar = |(number, Count { all, marked, gaps })| {
            let mut label =
                format!("{}: {}, {} {marked_as}", self.time(number), grouped(all), grouped(marked));
            label.extend((gaps > 0).then(|| format!(", {}", counted(gaps, "gap"))));
            let start = 100.0 * (number - self.first) as f64 / self.bars as f64;
            Bar {
                start,
                height: height(all),
                marked_height: height(marked),
                has_gap: gaps > 0,
                label,
            }
        };
        Lane { title, marked_as, class, total, peak, bars: counts.into_iter().map(bar).collect() }
    }
}
