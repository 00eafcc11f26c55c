//! Which graphics API to use: the first that opens a GPU, or else the first that opens at all.

use std::path::Path;

pub struct Backends {
    /// In the order in which they are tried.
    pub order: Vec<wgpu::Backends>,
    /// If not, a software adapter is taken at once, since the mere start of OpenGL costs time and memory.
    pub may_have_gpu: bool,
}

impl Backends {
    /// `WGPU_BACKEND` overrides the order.
    pub fn of_this_machine() -> Self {
        // On Windows, either of Vulkan and Direct3D may fail where the other works, so they are tried apart.
        let direct3d = cfg!(windows).then_some(wgpu::Backends::DX12);
        let first = wgpu::Backends::VULKAN | wgpu::Backends::METAL;
        let usual = || [first].into_iter().chain(direct3d).chain([wgpu::Backends::GL]).collect();
        let has_device_file = ["/dev/dri", "/dev/dxg", "/dev/nvidiactl"].iter().any(|path| Path::new(path).exists());
        Self {
            order: wgpu::Backends::from_env().map_or_else(usual, |backends| vec![backends]),
            may_have_gpu: !cfg!(target_os = "linux") || has_device_file,
        }
    }

    /// The error is the first that says more than that there is no adapter.
    pub fn open<T, E>(
        &self,
        mut open: impl FnMut(wgpu::Backends) -> Result<T, E>,
        is_software: impl Fn(&T) -> bool,
        is_no_adapter: impl Fn(&E) -> bool,
    ) -> Result<T, E> {
        let (mut software, mut failure) = (None, None);
        for (index, &backends) in self.order.iter().enumerate() {
            let is_last_hope = software.is_none() && index + 1 == self.order.len();
            match open(backends) {
                // It is closed meanwhile, since a window can have only one surface.
                Ok(opened) if is_software(&opened) && self.may_have_gpu && !is_last_hope => {
                    software = software.or(Some(backends));
                }
                Ok(opened) => return Ok(opened),
                Err(error) => failure = failure.filter(|first| !is_no_adapter(first)).or(Some(error)),
            }
        }
        software.map(open).or(failure.map(Err)).expect("at least one backend is tried")
    }
}
