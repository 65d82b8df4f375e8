(** The rules for lengths: Cauchy and Schwarz's inequality, the triangle
    inequality, and the Frobenius and operator norms. *)
From Lemmaformer Require Export PreLN Layers.

(** * More rules for sums *)

Lemma Sum_scal_r n c f : Sum n (fun i => f i * c) = Sum n f * c.
Proof.
  rewrite Rmult_comm, <- Sum_scal.
  apply Sum_ext.
  intros.
  ring.
Qed.

Lemma Sum_zero n f : (forall i, (i < n)%nat -> f i = 0) -> Sum n f = 0.
Proof.
  intros zero.
  apply sum_zero.
  intros i Hi%in_range.
  auto.
Qed.

Lemma Sum_nonneg n f : (forall i, (i < n)%nat -> 0 <= f i) -> 0 <= Sum n f.
Proof.
  intros nonneg.
  apply sum_nonneg.
  intros i Hi%in_range.
  auto.
Qed.

Lemma Sum_term n f i :
  (forall k, (k < n)%nat -> 0 <= f k) -> (i < n)%nat -> f i <= Sum n f.
Proof.
  intros nonneg Hi.
  apply sum_term; [|now apply in_range].
  intros k Hk%in_range.
  auto.
Qed.

Lemma Sum_axis n i f :
  (i < n)%nat -> Sum n (fun k => axis REALS i k * f k) = f i.
Proof. apply dot_axis. Qed.

(** * Squares and roots *)

Lemma le_of_squares a b : 0 <= b -> a * a <= b * b -> a <= b.
Proof.
  intros.
  nra.
Qed.

Lemma root_le a b : 0 <= b -> a <= b * b -> sqrt a <= b.
Proof.
  intros Hb below.
  rewrite <- (sqrt_square b Hb).
  now apply sqrt_le_1_alt.
Qed.

Lemma abs_squared a : Rabs a * Rabs a = a * a.
Proof. abs. Qed.

Lemma root_count_pos n : (1 <= n)%nat -> 0 < sqrt (INR n).
Proof.
  intros Hn.
  now apply sqrt_lt_R0, lt_0_INR.
Qed.

(** * Inner products *)

Lemma dot_comm d x y : dot d x y = dot d y x.
Proof.
  apply Sum_ext.
  intros.
  ring.
Qed.

Lemma dot_nonneg d x : 0 <= dot d x x.
Proof.
  apply Sum_nonneg.
  intros.
  apply Rle_0_sqr.
Qed.

Lemma dot_plus_r d u x y :
  dot d u (fun i => x i + y i) = dot d u x + dot d u y.
Proof.
  unfold dot.
  rewrite <- Sum_plus.
  apply Sum_ext.
  intros.
  ring.
Qed.

Lemma dot_minus_r d u x y :
  dot d u (fun i => x i - y i) = dot d u x - dot d u y.
Proof.
  unfold dot.
  rewrite <- Sum_minus.
  apply Sum_ext.
  intros.
  ring.
Qed.

Lemma dot_minus_l d u x y :
  dot d (fun i => x i - y i) u = dot d x u - dot d y u.
Proof. now rewrite !(dot_comm d _ u), dot_minus_r. Qed.

Lemma dot_scal_r d u c x : dot d u (fun i => c * x i) = c * dot d u x.
Proof.
  unfold dot.
  rewrite <- Sum_scal.
  apply Sum_ext.
  intros.
  ring.
Qed.

Lemma dot_Sum_r d u n (x : nat -> token) :
  dot d u (fun i => Sum n (fun l => x l i)) = Sum n (fun l => dot d u (x l)).
Proof.
  unfold dot.
  rewrite <- Sum_swap.
  apply Sum_ext.
  intros i _.
  now rewrite Sum_scal.
Qed.

(** The square of x + t y. *)
Lemma dot_expand d x t y :
  dot d (fun i => x i + t * y i) (fun i => x i + t * y i) =
  dot d x x + 2 * t * dot d x y + t * t * dot d y y.
Proof.
  unfold dot.
  rewrite <- !Sum_scal, <- !Sum_plus.
  apply Sum_ext.
  intros.
  ring.
Qed.

(** * Lengths *)

Lemma norm_ge_0 d x : 0 <= norm d x.
Proof. apply sqrt_pos. Qed.

Lemma norm_sqr d x : norm d x * norm d x = dot d x x.
Proof. apply sqrt_sqrt, dot_nonneg. Qed.

Lemma norm_ext d x y :
  (forall i, (i < d)%nat -> x i = y i) -> norm d x = norm d y.
Proof.
  intros same.
  unfold norm.
  f_equal.
  apply Sum_ext.
  intros i Hi.
  now rewrite same.
Qed.

Lemma norm_zero d x : (forall i, (i < d)%nat -> x i = 0) -> norm d x = 0.
Proof.
  intros zero.
  unfold norm, dot.
  rewrite Sum_zero; [apply sqrt_0|].
  intros i Hi.
  rewrite zero by exact Hi.
  ring.
Qed.

Lemma norm_const d c : norm d (fun _ => c) = sqrt (INR d) * Rabs c.
Proof.
  unfold norm, dot.
  rewrite Sum_const, sqrt_mult_alt by apply pos_INR.
  f_equal.
  apply sqrt_Rsqr_abs.
Qed.

Lemma norm_one_entry x : norm 1 x = Rabs (x O).
Proof.
  rewrite <- sqrt_Rsqr_abs.
  unfold norm, Rsqr.
  f_equal.
  cbn.
  ring.
Qed.

Lemma norm_scal d c x : norm d (fun i => c * x i) = Rabs c * norm d x.
Proof.
  unfold norm.
  rewrite <- sqrt_Rsqr_abs, <- sqrt_mult_alt by apply Rle_0_sqr.
  f_equal.
  unfold dot, Rsqr.
  rewrite <- Sum_scal.
  apply Sum_ext.
  intros.
  ring.
Qed.

(** Smaller entries make a shorter vector. *)
Lemma norm_le_scaled d c x y : 0 <= c ->
  (forall i, (i < d)%nat -> Rabs (x i) <= c * Rabs (y i)) ->
  norm d x <= c * norm d y.
Proof.
  intros Hc smaller.
  rewrite <- (Rabs_pos_eq c Hc), <- norm_scal.
  apply sqrt_le_1_alt, Sum_le.
  intros i Hi.
  apply Rsqr_le_abs_1.
  rewrite Rabs_mult, (Rabs_pos_eq c Hc).
  auto.
Qed.

Lemma norm_mono d x y :
  (forall i, (i < d)%nat -> 0 <= x i <= y i) -> norm d x <= norm d y.
Proof.
  intros smaller.
  apply sqrt_le_1_alt, Sum_le.
  intros i Hi%smaller.
  nra.
Qed.

Lemma entry_le d x i : (i < d)%nat -> Rabs (x i) <= norm d x.
Proof.
  intros Hi.
  rewrite <- sqrt_Rsqr_abs.
  apply sqrt_le_1_alt.
  apply (Sum_term d (fun i => x i * x i)); [|exact Hi].
  intros.
  apply Rle_0_sqr.
Qed.

(** Cauchy and Schwarz's inequality. *)
Lemma dot_squared_le d x y : dot d x y * dot d x y <= dot d x x * dot d y y.
Proof.
  (* The square of x + t y is never negative. *)
  assert (square : forall t,
    0 <= dot d x x + 2 * t * dot d x y + t * t * dot d y y).
  { intros t.
    rewrite <- dot_expand.
    apply dot_nonneg. }
  destruct (dot_nonneg d y) as [positive | zero].
  - specialize (square (- dot d x y / dot d y y)).
    apply (Rmult_le_compat_r (dot d y y)) in square; [|lra].
    replace ((_ + _) * dot d y y)
      with (dot d x x * dot d y y - dot d x y * dot d x y) in square
      by (field; lra).
    lra.
  - rewrite <- zero in *.
    destruct (Req_dec (dot d x y) 0) as [-> | nonzero]; [lra|].
    specialize (square (- (dot d x x + 1) / (2 * dot d x y))).
    replace (_ + _) with (-1) in square by (field; exact nonzero).
    lra.
Qed.

Lemma abs_dot_le d x y : Rabs (dot d x y) <= norm d x * norm d y.
Proof.
  unfold norm.
  rewrite <- sqrt_Rsqr_abs, <- sqrt_mult_alt by apply dot_nonneg.
  apply sqrt_le_1_alt, dot_squared_le.
Qed.

Lemma dot_le d x y : dot d x y <= norm d x * norm d y.
Proof. eapply Rle_trans; [apply Rle_abs | apply abs_dot_le]. Qed.

(** The same inequality, with weights. *)
Lemma weighted_cauchy_schwarz n p x y : (forall l, (l < n)%nat -> 0 <= p l) ->
  Sum n (fun l => p l * (x l * y l)) <=
  sqrt (Sum n (fun l => p l * (x l * x l))) *
  sqrt (Sum n (fun l => p l * (y l * y l))).
Proof.
  intros nonneg.
  assert (share : forall u v, Sum n (fun l => p l * (u l * v l)) =
    dot n (fun l => sqrt (p l) * u l) (fun l => sqrt (p l) * v l)).
  { intros u v.
    apply Sum_ext.
    intros l Hl.
    rewrite <- (sqrt_sqrt (p l)) at 1 by auto.
    ring. }
  rewrite !share.
  apply dot_le.
Qed.

(** To bound a length, bound the vector's inner product with itself. *)
Lemma norm_le_by_dot d x c : 0 <= c ->
  dot d x x <= c * norm d x -> norm d x <= c.
Proof.
  rewrite <- norm_sqr.
  intros.
  nra.
Qed.

(** The triangle inequality. *)
Lemma norm_plus d x y : norm d (fun i => x i + y i) <= norm d x + norm d y.
Proof.
  pose proof (norm_ge_0 d x).
  pose proof (norm_ge_0 d y).
  apply norm_le_by_dot; [lra|].
  set (z := fun i => x i + y i).
  unfold z at 2.
  rewrite dot_plus_r.
  pose proof (dot_le d z x).
  pose proof (dot_le d z y).
  lra.
Qed.

(** The form in which it is mostly used: split z in two, and bound each part. *)
Lemma norm_split d x y z a b : (forall i, (i < d)%nat -> z i = x i + y i) ->
  norm d x <= a -> norm d y <= b -> norm d z <= a + b.
Proof.
  intros parts first second.
  rewrite (norm_ext _ _ _ parts).
  pose proof (norm_plus d x y).
  lra.
Qed.

Lemma norm_Sum d n (x : nat -> token) :
  norm d (fun i => Sum n (fun l => x l i)) <= Sum n (fun l => norm d (x l)).
Proof.
  induction n as [|n IH].
  - right.
    now apply norm_zero.
  - rewrite Sum_S.
    eapply norm_split; [|exact IH | apply Rle_refl].
    intros i _.
    apply (Sum_S n (fun l => x l i)).
Qed.

(** A combination of short vectors. *)
Lemma norm_combination d n (p : nat -> R) (x : nat -> token) c :
  (forall l, (l < n)%nat -> norm d (x l) <= c) ->
  norm d (fun i => Sum n (fun l => p l * x l i))
  <= Sum n (fun l => Rabs (p l)) * c.
Proof.
  intros short.
  eapply Rle_trans; [apply norm_Sum|].
  rewrite <- Sum_scal_r.
  apply Sum_le.
  intros l Hl.
  rewrite norm_scal.
  apply Rmult_le_compat_l; auto using Rabs_pos.
Qed.

(** The length is at most the sum of the sizes of the entries. *)
Lemma norm_le_Sum_abs d x : norm d x <= Sum d (fun i => Rabs (x i)).
Proof.
  apply norm_le_by_dot; [apply Sum_nonneg; auto using Rabs_pos|].
  rewrite <- Sum_scal_r.
  apply Sum_le.
  intros i Hi.
  rewrite <- abs_squared.
  apply Rmult_le_compat_l; auto using Rabs_pos, entry_le.
Qed.

Lemma distance_comm d x y : distance d x y = distance d y x.
Proof.
  unfold distance, norm.
  f_equal.
  apply Sum_ext.
  intros.
  ring.
Qed.

Lemma distance_self d x : distance d x x = 0.
Proof.
  apply norm_zero.
  intros.
  ring.
Qed.

Lemma distance_triangle d x y z :
  distance d x z <= distance d x y + distance d y z.
Proof.
  eapply norm_split; [|apply Rle_refl | apply Rle_refl].
  intros.
  cbn beta.
  ring.
Qed.

(** A Lipschitz function, applied to each entry. *)
Lemma distance_entrywise d phi s x y : 0 <= s ->
  (forall t t', Rabs (phi t - phi t') <= s * Rabs (t - t')) ->
  distance d (fun i => phi (x i)) (fun i => phi (y i)) <= s * distance d x y.
Proof.
  intros Hs lipschitz.
  apply norm_le_scaled; auto.
Qed.

Lemma relu_is_lipschitz t t' : Rabs (relu t - relu t') <= 1 * Rabs (t - t').
Proof.
  unfold relu, Rmax.
  repeat destruct Rle_dec; abs.
Qed.

(** * The Frobenius norm *)

Lemma frobenius_ge_0 n d M : 0 <= frobenius n d M.
Proof. apply sqrt_pos. Qed.

Lemma frobenius_sqr n d M :
  frobenius n d M * frobenius n d M = Sum n (fun r => dot d (M r) (M r)).
Proof.
  apply sqrt_sqrt, Sum_nonneg.
  intros.
  apply dot_nonneg.
Qed.

(** It is the length of the vector of the rows' lengths. *)
Lemma frobenius_rows n d M : frobenius n d M = norm n (fun r => norm d (M r)).
Proof.
  unfold frobenius, norm at 1.
  f_equal.
  apply Sum_ext.
  intros.
  now rewrite norm_sqr.
Qed.

Lemma frobenius_ext n d M M' :
  (forall r i, (r < n)%nat -> (i < d)%nat -> M r i = M' r i) ->
  frobenius n d M = frobenius n d M'.
Proof.
  intros same.
  rewrite !frobenius_rows.
  apply norm_ext.
  intros r Hr.
  apply norm_ext.
  auto.
Qed.

Lemma frobenius_transpose n d M :
  frobenius d n (transpose M) = frobenius n d M.
Proof.
  unfold frobenius.
  f_equal.
  apply Sum_swap.
Qed.

Lemma row_le_frobenius n d M r : (r < n)%nat -> norm d (M r) <= frobenius n d M.
Proof.
  intros Hr.
  rewrite frobenius_rows.
  eapply Rle_trans; [apply Rle_abs|].
  exact (entry_le n (fun r => norm d (M r)) r Hr).
Qed.

(** Shorter rows make a smaller matrix. *)
Lemma frobenius_le_scaled n d d' c M M' : 0 <= c ->
  (forall r, (r < n)%nat -> norm d (M r) <= c * norm d' (M' r)) ->
  frobenius n d M <= c * frobenius n d' M'.
Proof.
  intros Hc shorter.
  rewrite !frobenius_rows.
  apply norm_le_scaled; [exact Hc|].
  intros r Hr.
  rewrite !Rabs_pos_eq by apply norm_ge_0.
  auto.
Qed.

Lemma frobenius_le_rows n d M c : 0 <= c ->
  (forall r, (r < n)%nat -> norm d (M r) <= c) ->
  frobenius n d M <= sqrt (INR n) * c.
Proof.
  intros Hc short.
  rewrite <- (Rabs_pos_eq c Hc), <- norm_const, frobenius_rows.
  apply norm_mono.
  auto using norm_ge_0.
Qed.

Lemma frobenius_scal n d c M :
  frobenius n d (fun r i => c * M r i) = Rabs c * frobenius n d M.
Proof.
  rewrite !frobenius_rows, <- (Rabs_Rabsolu c), <- norm_scal.
  apply norm_ext.
  intros.
  apply norm_scal.
Qed.

Lemma frobenius_split n d X Y Z a b :
  (forall r i, (r < n)%nat -> (i < d)%nat -> Z r i = X r i + Y r i) ->
  frobenius n d X <= a -> frobenius n d Y <= b -> frobenius n d Z <= a + b.
Proof.
  rewrite !frobenius_rows.
  intros parts first second.
  apply Rle_trans with (norm n (fun r => norm d (X r) + norm d (Y r))).
  - apply norm_mono.
    intros r Hr.
    split; [apply norm_ge_0|].
    apply (norm_split d (X r) (Y r)); auto using Rle_refl.
  - now apply (norm_split _ _ _ _ _ _ (fun _ _ => eq_refl)).
Qed.

(** Stacking H vectors with m entries each. *)
Lemma norm_groups H m x :
  norm (H * m) x = frobenius H m (fun h a => x (h * m + a)%nat).
Proof.
  unfold norm, frobenius.
  f_equal.
  apply Sum_rows.
Qed.

Lemma group_le_norm H m h x : (h < H)%nat ->
  norm m (fun a => x (h * m + a)%nat) <= norm (H * m) x.
Proof.
  rewrite norm_groups.
  apply (row_le_frobenius H m (fun h a => x (h * m + a)%nat)).
Qed.

(** * The operator norm *)

Lemma op_norm_weaken n d W B B' :
  op_norm_le n d W B -> B <= B' -> op_norm_le n d W B'.
Proof.
  intros [HB stretch] larger.
  split; [lra|].
  intros x.
  eapply Rle_trans; [apply stretch|].
  apply Rmult_le_compat_r; auto using norm_ge_0.
Qed.

Lemma op_norm_le_frobenius n d W : op_norm_le n d W (frobenius n d W).
Proof.
  split; [apply frobenius_ge_0|].
  intros x.
  rewrite frobenius_rows, Rmult_comm.
  apply norm_le_scaled; [apply norm_ge_0|].
  intros r _.
  rewrite (Rabs_pos_eq (norm _ _)), Rmult_comm by apply norm_ge_0.
  apply abs_dot_le.
Qed.

Lemma dot_transpose n d W x y :
  dot d (times n (transpose W) y) x = dot n y (times d W x).
Proof.
  unfold times, transpose, dot.
  rewrite (Sum_ext n _ (fun r => Sum d (fun i => y r * (W r i * x i))))
    by (intros; now rewrite Sum_scal).
  rewrite Sum_swap.
  apply Sum_ext.
  intros i _.
  rewrite <- Sum_scal_r.
  apply Sum_ext.
  intros.
  ring.
Qed.

Lemma op_norm_transpose n d W B :
  op_norm_le n d W B -> op_norm_le d n (transpose W) B.
Proof.
  intros [HB stretch].
  split; [exact HB|].
  intros y.
  pose proof (norm_ge_0 n y) as Hy.
  apply norm_le_by_dot; [now apply Rmult_le_pos|].
  rewrite dot_transpose.
  eapply Rle_trans; [apply dot_le|].
  rewrite (Rmult_comm B), Rmult_assoc.
  now apply Rmult_le_compat_l.
Qed.

(** ‖W X‖_F ≤ ‖W‖_op ‖X‖_F, for a matrix X with L columns. *)
Lemma frobenius_times n d L W B X : op_norm_le n d W B ->
  frobenius L n (fun j => times d W (X j)) <= B * frobenius L d X.
Proof.
  intros [HB stretch].
  now apply frobenius_le_scaled.
Qed.

(** ‖W X‖_F ≤ ‖W‖_F ‖X‖_op. *)
Lemma frobenius_times_r n d L W B X : op_norm_le L d X B ->
  frobenius L n (fun j => times d W (X j)) <= B * frobenius n d W.
Proof.
  intros bounded.
  rewrite <- frobenius_transpose.
  rewrite (frobenius_ext _ _ _ (fun r => times d X (W r))).
  - now apply frobenius_times.
  - intros.
    apply dot_comm.
Qed.

(** * The mean value theorem, along a segment *)

Lemma derivative_ext f g t l l' : (forall u, f u = g u) -> l = l' ->
  derivable_pt_lim f t l -> derivable_pt_lim g t l'.
Proof.
  intros ->%functional_extensionality ->.
  easy.
Qed.

Lemma derivative_line a b t : derivable_pt_lim (fun u => a + u * b) t b.
Proof.
  intros e He.
  exists (mkposreal 1 Rlt_0_1).
  intros h Hh _.
  replace (_ / h - b) with 0 by (field; exact Hh).
  now rewrite Rabs_R0.
Qed.

Lemma derivative_Sum n (f : nat -> R -> R) f' t :
  (forall i, (i < n)%nat -> derivable_pt_lim (f i) t (f' i)) ->
  derivable_pt_lim (fun u => Sum n (fun i => f i u)) t (Sum n f').
Proof.
  induction n as [|n IH]; intros each.
  - apply (derivable_pt_lim_const 0).
  - apply (derivative_ext (fun u => Sum n (fun i => f i u) + f n u) _ _
             (Sum n f' + f' n)); try (intros; now rewrite Sum_S).
    apply derivable_pt_lim_plus; auto.
Qed.

(** A point f(t) with velocity f'(t) moves no faster in the direction u. *)
Lemma mean_value_along n u (f f' : R -> token) c :
  (forall t i, (i < n)%nat -> derivable_pt_lim (fun t => f t i) t (f' t i)) ->
  (forall t, 0 <= t <= 1 -> dot n u (f' t) <= c) ->
  dot n u (fun i => f 1 i - f 0 i) <= c.
Proof.
  intros velocity slow.
  rewrite dot_minus_r.
  destruct (MVT_cor2 (fun t => dot n u (f t)) (fun t => dot n u (f' t)) 0 1)
    as (t & -> & inside).
  - lra.
  - intros t _.
    apply (derivative_Sum n (fun i t => u i * f t i)).
    intros i Hi.
    apply (derivable_pt_lim_scal (fun t => f t i)).
    auto.
  - specialize (slow t).
    lra.
Qed.

(** At a speed of at most c, it travels at most c in unit time. *)
Lemma mean_value n (f f' : R -> token) c :
  (forall t i, (i < n)%nat -> derivable_pt_lim (fun t => f t i) t (f' t i)) ->
  (forall t, 0 <= t <= 1 -> norm n (f' t) <= c) ->
  distance n (f 1) (f 0) <= c.
Proof.
  intros velocity slow.
  apply norm_le_by_dot.
  - apply Rle_trans with (norm n (f' 0)); [apply norm_ge_0 | apply slow; lra].
  - apply (mean_value_along n _ f f' _ velocity).
    intros t Ht.
    eapply Rle_trans; [apply dot_le|].
    rewrite Rmult_comm.
    apply Rmult_le_compat_r; auto using norm_ge_0.
Qed.
