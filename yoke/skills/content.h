#ifndef YOKE_YOKE_SKILLS_CONTENT_H_
#define YOKE_YOKE_SKILLS_CONTENT_H_

#include "relay/hooks/project_install.h"

namespace yoke {

// The guidance, skills, manifests and docs of this version.
ProjectContent YokeProjectContent();

}  // namespace yoke

#endif  // YOKE_YOKE_SKILLS_CONTENT_H_
