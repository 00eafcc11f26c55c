//! Our loading, building and culling, each timed beside its peers in one run.
//!
//! `ABTVIEW_LEVEL` names an OBJ file, or several as in `PATH`; without it the temple is used. With
//! several, the growth from the first is shown too. Arguments choose among load, build, cull and occlusion.

mod build;
mod cull;
mod load;
mod occlusion;

use abtview::camera::View;
use abtview::internals::{OpenRequest, Session, SessionOptions, TEMPLE_OBJ, Temple, World};
use abtview::level::{FileSource, MemoryFiles};
use std::error::Error;
use std::path::PathBuf;
use std::time::{Duration, Instant};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// A figure of ours whose growth with the level matters.
struct Figure {
    name: &'static str,
    value: f64,
}

/// A level, as files and opened.
struct Subject {
    source: std::sync::Arc<dyn FileSource>,
    path: PathBuf,
    world: std::sync::Arc<World>,
    views: Vec<View>,
    eye_height: f32,
}

impl Subject {
    fn open(level: Option<PathBuf>) -> Outcome<Self> {
        let (request, options) =
            (OpenRequest { level: level.clone(), ..OpenRequest::default() }, SessionOptions::default());
        let (session, _) = Session::new(request.clone(), request.open(&|_, _| {})?, &options)?;
        let world = session.world.clone();
        let view = |view| world.camera(&world.pose_of(view), options.fov, abtview::glam::UVec2::new(1280, 720));
        let views = session.views_or_chosen(options.fov).iter().map(view).collect();
        let eye_height = session.survey.eye_height();
        Ok(match level {
            Some(path) => Self { source: std::sync::Arc::new(abtview::level::Disk), path, world, views, eye_height },
            None => Self {
                source: std::sync::Arc::<MemoryFiles>::new(Temple::default().in_memory()),
                path: TEMPLE_OBJ.into(),
                world,
                views,
                eye_height,
            },
        })
    }
}

/// Runs the rivals in turn for a few seconds, so that a drifting machine treats them alike, and
/// returns each one's median in milliseconds.
fn race<const N: usize>(mut rivals: [&mut dyn FnMut(); N]) -> [f64; N] {
    let started = Instant::now();
    let mut times: [Vec<f64>; N] = std::array::from_fn(|_| Vec::new());
    while times[0].len() < 5 || started.elapsed() < Duration::from_secs(3) {
        for (rival, times) in rivals.iter_mut().zip(&mut times) {
            let started = Instant::now();
            rival();
            times.push(started.elapsed().as_secs_f64() * 1e3);
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    })
}

fn main() -> Outcome<()> {
    type Benchmark = fn(&Subject) -> Outcome<Vec<Figure>>;
    let all: [(&str, Benchmark); 4] =
        [("load", load::run), ("build", build::run), ("cull", cull::run), ("occlusion", occlusion::run)];
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let levels =
        std::env::var_os("ABTVIEW_LEVEL").map_or(vec![None], |list| std::env::split_paths(&list).map(Some).collect());

    let mut first: Option<Vec<Figure>> = None;
    for level in levels {
        let subject = Subject::open(level)?;
        let triangles = subject.world.triangle_count();
        println!("\n{}: {triangles} triangles, {} threads", subject.path.display(), rayon::current_num_threads());
        let mut figures = vec![Figure { name: "triangles", value: triangles as f64 }];
        for (_, run) in all.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name)) {
            figures.extend(run(&subject)?);
        }
        for (before, now) in first.iter().flatten().zip(&figures) {
            println!("growth     {}: {:.1} times the first level's", now.name, now.value / before.value);
        }
        first.get_or_insert(figures);
    }
    Ok(())
}
