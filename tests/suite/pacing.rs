//! Pacing and the window's schedule, on a fake clock.

use abtview::internals::{Detail, Difference, FrameClock, FrameReport, NextFrame, Pacer, Schedule};
use fastrand::Rng;

const BUDGET: f64 = 1000.0 / 30.0;

/// A machine's milliseconds for a frame: a fixed part, the exact picture's pixels, and its triangles.
#[derive(Clone, Copy)]
struct Machine {
    fixed: f64,
    pixels: f64,
    triangles: f64,
}

impl Machine {
    fn cost(&self, Detail { scale, lod }: Detail) -> f64 {
        let (scale, lod) = (f64::from(scale), f64::from(lod));
        let triangles = if lod == 0.0 { self.triangles } else { self.triangles.min(40.0) * (scale / lod).powf(1.3) };
        self.fixed + self.pixels * scale * scale + triangles
    }

    /// The detail of each frame, whose times are noisy and reach the pacer `delay` frames late.
    fn fly(&self, pacer: &mut Pacer, frames: usize, delay: usize) -> Vec<Detail> {
        let (mut random, mut details) = (Rng::with_seed(1), Vec::new());
        for frame in 0..frames {
            details.push(pacer.detail());
            if let Some(&detail) = frame.checked_sub(delay).map(|frame| &details[frame]) {
                let hiccup = if frame % 50 == 49 { 2.0 } else { 1.0 };
                pacer.observe(detail, self.cost(detail) * (0.92 + 0.16 * random.f64()) * hiccup);
            }
        }
        details
    }
}

fn changes(details: &[Detail]) -> usize {
    details.windows(2).filter(|pair| pair[0] != pair[1]).count()
}

#[test]
fn pacing_converges_within_a_few_frames_and_then_holds() {
    for (pixels, triangles) in [(30.0, 5.0), (60.0, 10.0), (100.0, 30.0), (10.0, 300.0), (40.0, 3000.0), (20.0, 20.0)] {
        for (fixed, delay) in [(1.0, 0), (1.0, 2), (12.0, 0)] {
            let machine = Machine { fixed, pixels, triangles };
            let details = machine.fly(&mut Pacer::new(Some(BUDGET)), 1000, delay);
            let case = format!("{fixed}, {pixels}, {triangles}, {delay}");
            assert!(details[10 + 2 * delay..].iter().all(|&detail| machine.cost(detail) <= BUDGET * 1.08), "{case}");
            assert!(changes(&details[30..]) <= 1, "{case}: {} changes", changes(&details[30..]));
            assert!(machine.cost(details[999]) > BUDGET * 0.4, "{case} is rougher than it need be");
        }
    }
}

#[test]
fn a_fast_machine_never_sees_a_draft_and_neither_does_one_with_no_target() {
    let (fast, slow) =
        (Machine { fixed: 1.0, pixels: 20.0, triangles: 8.0 }, Machine { fixed: 1.0, pixels: 900.0, triangles: 80.0 });
    for (machine, mut pacer) in [(fast, Pacer::new(Some(BUDGET))), (slow, Pacer::new(None))] {
        pacer.observe_still(machine.cost(Detail::EXACT));
        assert!(machine.fly(&mut pacer, 1000, 0).iter().all(|&detail| detail == Detail::EXACT) && !pacer.has_missed);
    }
}

#[test]
fn a_draft_goes_no_further_than_a_third_and_four_pixels_and_ends_when_the_view_is_cheap() {
    let mut pacer = Pacer::new(Some(BUDGET));
    pacer.observe_still(5000.0);
    let details = Machine { fixed: 50.0, pixels: 900.0, triangles: 4000.0 }.fly(&mut pacer, 100, 0);
    assert!(
        details.iter().all(|detail| (0.333..0.34).contains(&detail.scale) && detail.lod == 4.0) && pacer.has_missed
    );
    let details = Machine { fixed: 1.0, pixels: 2.0, triangles: 0.0 }.fly(&mut pacer, 20, 0);
    assert_eq!(details[19].scale, 1.0);
    pacer.observe_still(3.0);
    assert_eq!(pacer.detail(), Detail::EXACT);
}

#[test]
fn a_fast_gpu_recovers_from_a_hitch_whether_or_not_its_timestamps_are_real() {
    for gpu_ms in [Some(3.0), Some(0.0), None] {
        let (mut pacer, mut clock) = (Pacer::new(Some(1000.0 / 60.0)), FrameClock::new(false));
        pacer.observe(Detail::EXACT, 80.0);
        assert!(pacer.detail().scale < 0.5);
        let report = FrameReport { cpu_ms: 1.0, gpu_ms, ..FrameReport::default() };
        for _ in 0..30 {
            let cost = clock.cost(&report, true, clock.must_wait().then_some(4.0));
            cost.into_iter().for_each(|cost| pacer.observe(pacer.detail(), cost));
        }
        // The step that failed is the exact one, so that alone waits until the camera has stopped.
        assert_eq!((pacer.detail().scale, clock.must_wait()), (1.0, gpu_ms != Some(3.0)), "{gpu_ms:?}");
    }
}

fn at_rest(exact_ms: f64) -> Schedule {
    let mut schedule = Schedule::new(Some(BUDGET));
    assert_eq!(schedule.next(Difference::Contents, false), NextFrame::StillInSlices, "the first picture is exact");
    schedule.observe_still(exact_ms, 0.0);
    schedule.finish_still(false);
    schedule
}

#[test]
fn a_draft_is_followed_by_the_exact_picture_in_slices_and_then_by_nothing() {
    let mut schedule = at_rest(900.0);
    for change in [Difference::Camera, Difference::Contents] {
        assert!(
            matches!(schedule.next(change, true), NextFrame::Paced(detail) if detail.scale < 1.0)
                && schedule.wants_frame()
        );
        assert_eq!(
            [(); 2].map(|()| schedule.next(Difference::None, true)),
            [NextFrame::StillInSlices, NextFrame::Unchanged]
        );
        schedule.finish_still(false);
        assert!(!schedule.wants_frame() && schedule.next(Difference::None, true) == NextFrame::Unchanged);
    }
}

#[test]
fn moving_lights_alone_never_cause_a_draft() {
    for (exact_ms, expected) in [(100.0, NextFrame::Still), (900.0, NextFrame::StillInSlices)] {
        let mut schedule = at_rest(exact_ms);
        for _ in 0..10 {
            assert_eq!(schedule.next(Difference::Lights, true), expected);
            schedule.observe_still(exact_ms, 0.0);
            schedule.finish_still(false);
        }
    }
}
