//! Model files inside a scene.

use super::value::{Choice, Exposure, Ref};
use crate::format::scene_file::json::{At, Named, Offset, object};

object! {
    /// A model file, whose nodes become the model's first children.
    struct Include includes(pose: Pose) {
        /// A glTF or OBJ file, relative to the scene file. Its nodes keep their names.
        file: Option<Ref>,
        /// Goes before the names of the file's nodes and materials.
        prefix: Option<Ref>,
        /// For some of the file's materials, by their own names, the material that replaces each.
        materials: Option<At<Named<Ref>>>,
        /// Which of the file's scenes, in place of its default one.
        scene: Option<At<Choice>>,
        /// Which of the file's cameras to look through, where the scene has none of its own.
        camera: Option<At<Choice>>,
        /// Whether the file's lights shine. By default the first file's do, if the scene has none.
        lights: Option<At<bool>>,
        /// Scales the file's lights. By default the scene's.
        exposure: Option<At<Exposure>>,
    }

    /// A moment of a glTF file's animation.
    struct Pose {
        /// Seconds into the animation. Without a time, nothing is played.
        time: Option<At<f32>>,
        /// The animation's name or index. The first by default.
        animation: Option<At<Choice>>,
    }

    /// A new pose for included nodes.
    struct Animate requires(time) {
        /// A model with a `file`, or one of its nodes with all below it. By default, every file.
        node: Option<Ref>,
        /// Seconds into the animation.
        time: f32,
        /// The animation's name or index. By default, the one that the file was included with.
        animation: Option<Choice>,
        /// Seconds added for each further node that `node` stands for.
        stagger: f32 = 0.0,
    }
}

impl Include {
    /// Where there is a key that needs a `file` and has none.
    pub fn stray_key(&self) -> Option<Offset> {
        let keys = [
            self.prefix.as_ref().map(|key| key.at),
            self.materials.as_ref().map(|key| key.at),
            self.scene.as_ref().map(|key| key.at),
            self.camera.as_ref().map(|key| key.at),
            self.lights.map(|key| key.at),
            self.exposure.map(|key| key.at),
            self.pose.first_key(),
        ];
        keys.into_iter().flatten().next().filter(|_| self.file.is_none())
    }
}

impl Pose {
    pub fn first_key(&self) -> Option<Offset> {
        self.time.map(|key| key.at).or(self.animation.as_ref().map(|key| key.at))
    }
}
