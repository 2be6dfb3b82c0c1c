//! An OpenGL ES 2.0 context on a thread of its own, where it disturbs none of the program's.
#![allow(unsafe_code)]

use glow::HasContext;
use khronos_egl as egl;
use std::ffi::c_void;
use std::sync::mpsc;

type Egl = egl::DynamicInstance<egl::EGL1_4>;
type Task = Box<dyn FnOnce(&glow::Context) + Send>;

const PLATFORM_SURFACELESS_MESA: egl::Enum = 0x31DD;

/// A handle on the thread, which lives as long as any of them.
#[derive(Clone)]
pub struct Context {
    tasks: mpsc::Sender<Task>,
    pub fences: Option<Fences>,
}

/// `EGL_KHR_fence_sync`, with the address of the display.
#[derive(Clone, Copy)]
pub struct Fences {
    display: usize,
    create: unsafe extern "system" fn(usize, egl::Enum, *const egl::Int) -> usize,
    wait: unsafe extern "system" fn(usize, usize, egl::Int, u64) -> egl::Int,
    destroy: unsafe extern "system" fn(usize, usize) -> egl::Boolean,
}

impl Context {
    pub fn new() -> Result<Self, String> {
        let ((tasks, queue), (report, reported)) = (mpsc::channel::<Task>(), mpsc::channel());
        let serve = move || match connect() {
            Err(reason) => report.send(Err(reason)).unwrap_or(()),
            Ok((_library, gl, fences)) => {
                report.send(Ok(fences)).unwrap_or(());
                queue.into_iter().for_each(|task| task(&gl));
            }
        };
        std::thread::Builder::new()
            .name("kikori-gles2".into())
            .spawn(serve)
            .map_err(|error| error.to_string())?;
        Ok(Self { tasks, fences: reported.recv().map_err(|error| error.to_string())?? })
    }

    /// Deletes something, and waits, so that the driver is idle if the process ends next.
    pub fn delete(&self, task: impl FnOnce(&glow::Context) + Send + 'static) {
        let _ = self.run(|gl| {
            task(gl);
            Ok(())
        });
    }

    /// Runs a task with the context current, and checks for OpenGL's errors.
    pub fn run<T: Send + 'static>(
        &self,
        task: impl FnOnce(&glow::Context) -> Result<T, String> + Send + 'static,
    ) -> Result<T, String> {
        let (sender, receiver) = mpsc::channel();
        let task: Task = Box::new(move |gl| {
            let outcome = task(gl);
            // SAFETY: the context is current.
            let outcome = match unsafe { gl.get_error() } {
                glow::NO_ERROR => outcome,
                glow::OUT_OF_MEMORY => Err("it is out of memory".into()),
                code => Err(format!("OpenGL error {code:#x}")),
            };
            sender.send(outcome).unwrap_or(());
        });
        self.tasks
            .send(task)
            .ok()
            .and_then(|()| receiver.recv().ok())
            .ok_or("its thread has ended")?
    }

    /// Waits for the commands so far. With a fence, the context is free for others meanwhile.
    pub fn finish(&self) -> Result<(), String> {
        let Some(Fences { display, create, wait, destroy }) = self.fences else {
            return self.run(|gl| {
                // SAFETY: the context is current.
                unsafe { gl.finish() };
                Ok(())
            });
        };
        // SAFETY: the context is current, and the display has the extension.
        let fence = self.run(move |gl| unsafe {
            let fence = create(display, egl::SYNC_FENCE as egl::Enum, std::ptr::null());
            gl.flush();
            Ok(fence)
        })?;
        // SAFETY: any thread may wait for a fence, and EGL reports one that could not be made.
        let status = unsafe {
            let status = wait(display, fence, 0, egl::FOREVER);
            destroy(display, fence);
            status
        };
        if status == egl::CONDITION_SATISFIED { Ok(()) } else { Err("a fence failed".into()) }
    }
}

fn has(egl: &Egl, display: Option<egl::Display>, extension: &str) -> bool {
    let extensions = egl.query_string(display, egl::EXTENSIONS);
    extensions.is_ok_and(|list| list.to_string_lossy().split(' ').any(|name| name == extension))
}

/// # Safety
/// `F` is the function's type.
unsafe fn function<F>(egl: &Egl, name: &str) -> Option<F> {
    // SAFETY: the caller's promise.
    egl.get_proc_address(name).map(|address| unsafe { std::mem::transmute_copy(&address) })
}

/// A display that needs no window system, if there is one.
fn surfaceless(egl: &Egl) -> Option<egl::Display> {
    type GetDisplay =
        unsafe extern "system" fn(egl::Enum, *mut c_void, *const egl::Int) -> *mut c_void;
    has(egl, None, "EGL_MESA_platform_surfaceless").then_some(())?;
    // SAFETY: this is the function's type, and the platform takes no native display.
    unsafe {
        let get = function::<GetDisplay>(egl, "eglGetPlatformDisplayEXT")?;
        let display = get(PLATFORM_SURFACELESS_MESA, egl::DEFAULT_DISPLAY, std::ptr::null());
        (!display.is_null()).then(|| egl::Display::from_ptr(display))
    }
}

/// Makes a context current on this thread.
fn connect() -> Result<(Egl, glow::Context, Option<Fences>), String> {
    // SAFETY: the system's EGL library is what it says it is.
    let egl = unsafe { Egl::load_required() }.map_err(|_| "no EGL 1.4 library is installed")?;
    let works = |display: &egl::Display| egl.initialize(*display).is_ok();
    // SAFETY: the default display names no memory.
    let default = || unsafe { egl.get_display(egl::DEFAULT_DISPLAY) }.filter(works);
    let display =
        surfaceless(&egl).filter(works).or_else(default).ok_or("no EGL driver has a display")?;
    let explain = |error: egl::Error| format!("EGL has no OpenGL ES 2.0 context: {error}");
    let wanted =
        [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_ES2_BIT, egl::NONE];
    let config = egl
        .choose_first_config(display, &wanted)
        .and_then(|config| config.ok_or(egl::Error::BadConfig))
        .map_err(explain)?;
    egl.bind_api(egl::OPENGL_ES_API).map_err(explain)?;
    let context = egl
        .create_context(display, config, None, &[egl::CONTEXT_CLIENT_VERSION, 2, egl::NONE])
        .map_err(explain)?;
    let surface = egl
        .create_pbuffer_surface(display, config, &[egl::WIDTH, 1, egl::HEIGHT, 1, egl::NONE])
        .map_err(explain)?;
    egl.make_current(display, Some(surface), Some(surface), Some(context)).map_err(explain)?;
    // SAFETY: the context is current, and the functions are its own.
    let gl = unsafe {
        glow::Context::from_loader_function(|name| function(&egl, name).unwrap_or(std::ptr::null()))
    };
    let has_fences = has(&egl, Some(display), "EGL_KHR_fence_sync")
        && gl.supported_extensions().contains("GL_OES_EGL_sync");
    // SAFETY: the fields have the types that the extension gives.
    let fences = || unsafe {
        Some(Fences {
            display: display.as_ptr().expose_provenance(),
            create: function(&egl, "eglCreateSyncKHR")?,
            wait: function(&egl, "eglClientWaitSyncKHR")?,
            destroy: function(&egl, "eglDestroySyncKHR")?,
        })
    };
    let fences = has_fences.then(fences).flatten();
    Ok((egl, gl, fences))
}
