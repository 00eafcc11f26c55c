//! Valid files, mutated at random, give a level or an error and never a panic.

use crate::support::{Files, fixture};
#[cfg(feature = "viewer")]
use abtview::internals::{Cull, DeviceKind, DeviceProfile, Planner, Settings, Viewpoint};
use abtview::level::{Level, LoadOptions};
use abtview::tree::BuildParams;
use fastrand::Rng;

const SCRAPS: [&[u8]; 22] = [
    b"\n",
    b"\\\n",
    b" ",
    b"/",
    b"-",
    b"0",
    b"#",
    b"\r",
    b"\0",
    b"\xff\xfe",
    b"\x95\\",
    b"\xc2\xa0",
    b"nan",
    b"1e38",
    b"1e-40",
    b"99999999999999999999",
    b",",
    b"\"",
    b"\nf 1 2 3 1 2 3 4\n",
    b"\nusemtl x\n",
    b" -s ",
    b"[[light]]\n",
];

pub fn mutate(random: &mut Rng, bytes: &mut Vec<u8>) {
    let start = random.usize(..=bytes.len());
    let end = bytes.len().min(start + random.usize(..12));
    match random.u8(..4) {
        0 => drop(bytes.drain(start..end)),
        1 => drop(bytes.splice(start..start, bytes[start..end].to_vec())),
        2 => bytes.insert(start, random.u8(..)),
        _ => drop(bytes.splice(start..end.min(start + 1), SCRAPS[random.usize(..SCRAPS.len())].iter().copied())),
    }
}

/// Without the viewer there is no frame to plan, so the level only has to give sound trees.
#[cfg(not(feature = "viewer"))]
pub fn assert_can_be_planned(level: Level) {
    use abtview::tree::{Forest, Mesh, TreeKind};
    let mesh = Mesh::from(&level.geometry);
    Forest::build(TreeKind::Abt, &mesh, &BuildParams::with_leaf_size(2)).unwrap().validate(&mesh).unwrap();
}

#[cfg(feature = "viewer")]
pub fn assert_can_be_planned(level: Level) {
    let session = crate::support::session_of(level, BuildParams::with_leaf_size(2)).0;
    let settings = Settings { cull: Cull::Occlusion, ..Settings::default() };
    let viewpoint = Viewpoint { time: 1.0, ..session.viewpoint([64, 48].into()) };
    let mut planner = Planner::new(DeviceProfile::typical(DeviceKind::Software));
    let plan = planner.plan(&session.frame_input(&settings, viewpoint));
    assert!(plan.report.triangles <= session.world.triangle_count());
}

#[test]
fn mutated_files_give_a_level_that_can_be_planned_or_an_error() {
    let mut cases: Vec<_> =
        std::fs::read_dir(fixture("obj-cases")).unwrap().map(|entry| entry.unwrap().path()).collect();
    cases.sort();
    let (mut random, mut outcomes) = (Rng::with_seed(1), [0; 2]);
    for round in 0..4000 {
        let case = &cases[round % cases.len()];
        let read = |name| (name, std::fs::read(case.join(name)).unwrap_or_default());
        let mut contents = Vec::from(["level.obj", "level.mtl", "brick.png"].map(read));
        contents.extend(
            (round % 3 != 0).then(|| ("level.scene.toml", std::fs::read(fixture("saved-v1.scene.toml")).unwrap())),
        );
        for _ in 0..random.usize(1..6) {
            let file = random.usize(..=contents.len()) % contents.len();
            mutate(&mut random, &mut contents[file].1);
        }
        let loaded = contents
            .iter()
            .fold(Files::default(), |files, (name, bytes)| files.with(name, bytes))
            .try_load(&LoadOptions::default());
        outcomes[usize::from(loaded.is_err())] += 1;
        match loaded {
            Err(error) => assert!(
                error.to_string().starts_with("level.") && !error.cause.contains("parse error"),
                "round {round}: {error}"
            ),
            Ok(level) => assert_can_be_planned(level),
        }
    }
    assert!(outcomes.iter().all(|&count| count > 300), "{outcomes:?}");
}
