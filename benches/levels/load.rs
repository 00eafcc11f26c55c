//! Reading a level, beside stock tobj. Ours also repairs the text and decodes the images.

use crate::{Figure, Outcome, Subject, race};
use abtview::level::{LoadOptions, load_from};
use std::hint::black_box;

pub fn run(subject: &Subject) -> Outcome<Vec<Figure>> {
    let Subject { source, path, .. } = subject;
    let mut ours = || {
        drop(black_box(load_from(source.clone(), path, &LoadOptions::default(), &|_, _| {}).expect("it loaded before")))
    };
    let library = |name: &std::path::Path| {
        tobj::load_mtl_buf(&mut source.open(&path.with_file_name(name)).map_err(|_| tobj::LoadError::OpenFileFailed)?)
    };
    let mut stock = || {
        drop(black_box(tobj::load_obj_buf(
            &mut source.open(path).expect("it opened before"),
            &tobj::GPU_LOAD_OPTIONS,
            library,
        )))
    };
    let [ours_ms, stock_ms] = race([&mut ours, &mut stock]);
    println!("load       ours {ours_ms:.0} ms, stock tobj {stock_ms:.0} ms: ours / tobj = {:.2}", ours_ms / stock_ms);
    Ok(vec![Figure { name: "load time", value: ours_ms }])
}
